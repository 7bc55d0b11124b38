//! [`Partition`], the map with its groups that users get, and its text.

use std::borrow::Borrow;
use std::fmt::{self, Write};
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};
use std::{iter, mem};

use crate::grid::{Builder, Values, area, parse_value};
use crate::partition::graph::{AnyMap, HOLE, IntoPlace, Map, Neighbourhood, Place};
use crate::rows::Rows;
use crate::runtime::{Meter, Stop};
use crate::text::{digit_count, error_at, quoted, ragged, rows};
use crate::{Cell, Error, Graph, Grid};

/// The group of each place, without the map. It is what the operations produce and the verifier checks.
#[derive(Debug, Clone, Default)]
pub struct Labelling {
    /// The number of each place's group, or [`HOLE`].
    pub labels: Vec<u32>,
    /// Every number below this one is the label of some place.
    pub group_count: usize,
}

impl Labelling {
    /// Counts the groups of labels that a user gave, and requires that they skip no number. A label is at most the number of labels.
    fn checked(labels: Vec<u32>) -> Result<Self, Error> {
        let mut is_used = vec![false; labels.len() + 1];
        for &label in labels.iter().filter(|&&label| label != HOLE) {
            is_used[label as usize] = true;
        }
        let group_count = is_used.iter().take_while(|&&is_used| is_used).count();
        if is_used[group_count..].contains(&true) {
            return Err(Error::SkippedGroup { group: group_count });
        }
        Ok(Self { labels, group_count })
    }

    /// The places of each group, ascending.
    pub fn members(&self, meter: &Meter) -> Result<Rows<Place>, Stop> {
        let labelled = self.labels.iter().enumerate().filter(|&(_, &label)| label != HOLE);
        let entries = labelled.map(|(index, &label)| (label as usize, Place::new(index)));
        Rows::grouped(self.group_count, entries, meter)
    }
}

/// Collects a user's group numbers for `count` places, and one more if there are too many. A number above `count` is lowered to
/// `count` so that it fits; either way some group number is skipped, which is reported later.
fn read_labels(labels: impl Iterator<Item = Option<usize>>, count: usize) -> Vec<u32> {
    labels.take(count + 1).map(|label| label.map_or(HOLE, |group| group.min(count) as u32)).collect()
}

/// A grid with each cell in a group, or a graph with each node in one. Groups are numbered from 0, and none is empty.
///
/// Searches give only valid partitions. One that was parsed or built from labels is any labelling
/// at all, for [`Search::verify`](crate::Search::verify) to judge.
///
/// A partition from a search keeps that search's neighbours, for its [border](Self::border_len) and its
/// [picture](Self::to_svg). Any other has the four sides. Equality goes by values and groups alone.
///
/// ```
/// use equipart::Partition;
///
/// let partition: Partition = "1a 5a 6b / 7c 9a 0b / 8c 0c 9b".parse()?;
/// assert_eq!(partition.group_of((2, 0)), Some(2));
/// assert!(partition.groups().all(|group| group.len() == 3 && group.sum() == 15));
/// assert_eq!(partition.border_len(), 6);
/// # Ok::<(), equipart::Error>(())
/// ```
///
/// # Text
///
/// Each value is followed by its group's letters (`a` to `z`, then `aa`, `ab`, ...), and `#` is a
/// hole. A line break or `/` ends a row. A lone run of n² cells without spaces, such as
/// `1a1a2b0b`, is an n×n grid.
///
/// What `Display` prints parses back to the same partition, in this release and every later one.
/// With the `serde` feature, a partition is stored as that text in a string, under a few lines for what the text leaves out:
/// its neighbours, and its grid's decimal scale and place on a map. It is checked when it is read.
///
/// A partition of a graph prints a line for each node, with its name, its value and its group's letters. That is for people
/// to read: to keep one, use [`labels`](Self::labels) or the `serde` feature.
#[derive(Clone)]
pub struct Partition<M = Grid> {
    /// The map, which is always an `M`, and the neighbours that it had in the search.
    neighbourhood: Arc<Neighbourhood>,
    labelling: Labelling,
    /// The places of each group. They are sorted out when first needed, so that listing does not pay for them.
    members: OnceLock<Rows<Place>>,
    kind: PhantomData<M>,
}

impl Partition {
    /// A partition from one label for each place of the grid, in reading order: a plain `usize`,
    /// or an `Option<usize>` that is `None` at a hole. The labels are kept as they are.
    ///
    /// ```
    /// use equipart::{Grid, Partition};
    ///
    /// let grid: Grid = "1 2 / 2 1".parse()?;
    /// assert_eq!(Partition::from_labels(&grid, [1, 1, 0, 0])?.to_string(), "1b 2b\n2a 1a");
    /// # Ok::<(), equipart::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::LabelCount`], [`Error::MisplacedLabel`] or [`Error::SkippedGroup`].
    pub fn from_labels(
        grid: &Grid,
        labels: impl IntoIterator<Item = impl Into<Option<usize>>>,
    ) -> Result<Self, Error> {
        let expected = grid.area();
        let labels = read_labels(labels.into_iter().map(Into::into), expected);
        if labels.len() != expected {
            return Err(Error::LabelCount { expected, found: labels.len() });
        }
        if let Some(index) = (0..expected).find(|&index| grid.at(index).is_none() != (labels[index] == HOLE))
        {
            return Err(Error::MisplacedLabel { cell: Cell::at_index(index, grid.cols()) });
        }
        Self::on_plain_map(grid, labels)
    }

    /// The grid that is partitioned.
    #[must_use]
    pub fn grid(&self) -> &Grid {
        self.map()
    }
}

impl Partition<Graph> {
    /// A partition from the group of each node. The labels are kept as they are.
    ///
    /// ```
    /// use equipart::{Graph, Partition};
    ///
    /// let path = Graph::from_edges([5, 2, 3], [(0, 1), (1, 2)])?;
    /// let plan = Partition::from_node_labels(&path, [1, 0, 0])?;
    /// assert!(plan.groups().all(|group| group.sum() == 5));
    /// assert!(plan.group(0).is_some_and(|group| group.nodes().eq([1, 2])));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::NodeCount`] or [`Error::SkippedGroup`].
    pub fn from_node_labels(
        graph: &Graph,
        labels: impl IntoIterator<Item = impl Borrow<usize>>,
    ) -> Result<Self, Error> {
        let labels = read_labels(labels.into_iter().map(|label| Some(*label.borrow())), graph.node_count());
        graph.check_count("label", labels.len())?;
        Self::on_plain_map(graph, labels)
    }

    /// The graph that is partitioned, without a search's links and walls.
    #[must_use]
    pub fn graph(&self) -> &Graph {
        self.map()
    }

    /// The group of every node, as [`labels`](Self::labels) gives it.
    #[must_use]
    pub fn node_labels(
        &self,
    ) -> impl ExactSizeIterator<Item = usize> + DoubleEndedIterator + Clone + fmt::Debug + '_ {
        self.labels()
    }
}

impl<M: Map> Partition<M> {
    /// Puts a labelling on the map of `neighbourhood`, which must be an `M`.
    #[inline]
    pub(crate) fn new(neighbourhood: &Arc<Neighbourhood>, labelling: Labelling) -> Self {
        Self {
            neighbourhood: Arc::clone(neighbourhood),
            labelling,
            members: OnceLock::new(),
            kind: PhantomData,
        }
    }

    fn on_plain_map(map: &M, labels: Vec<u32>) -> Result<Self, Error> {
        Ok(Self::new(&Arc::new(Neighbourhood::plain(map.to_any())), Labelling::checked(labels)?))
    }

    /// Swaps `labelling` into this partition, calls `visit` with the partition, and swaps it out again. A listing shows all of
    /// its results in this way, without copying any.
    #[inline]
    pub(crate) fn show<T>(&mut self, labelling: &mut Labelling, visit: impl FnOnce(&Self) -> T) -> T {
        mem::swap(&mut self.labelling, labelling);
        let result = visit(self);
        mem::swap(&mut self.labelling, labelling);
        if self.members.get_mut().is_some() {
            self.members = OnceLock::new();
        }
        result
    }

    #[inline]
    pub(crate) fn map(&self) -> &M {
        M::from_any(&self.neighbourhood.map)
    }

    pub(crate) fn values(&self) -> &Values {
        self.neighbourhood.map.values()
    }

    pub(crate) fn neighbourhood(&self) -> &Arc<Neighbourhood> {
        &self.neighbourhood
    }

    pub(crate) fn labelling(&self) -> &Labelling {
        &self.labelling
    }

    /// The number of each place's group, with [`HOLE`] at a hole.
    #[inline]
    pub(crate) fn raw_labels(&self) -> &[u32] {
        &self.labelling.labels
    }

    /// The group of every place: of a grid's cells in reading order, with `None` at a hole, or of a graph's nodes.
    ///
    /// ```
    /// use equipart::{Graph, Partition};
    ///
    /// let on_grid: Partition = "1b # 1a".parse()?;
    /// assert!(on_grid.labels().eq([Some(1), None, Some(0)]));
    /// let on_graph = Partition::from_node_labels(&Graph::from_edges([1, 1], [(0, 1)])?, [1, 0])?;
    /// assert!(on_graph.labels().eq([1, 0]));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn labels(
        &self,
    ) -> impl ExactSizeIterator<Item = M::Label> + DoubleEndedIterator + Clone + fmt::Debug + '_ {
        self.raw_labels().iter().map(|&label| M::public_label(label))
    }

    /// The groups, in the order of their numbers.
    #[must_use]
    pub fn groups(
        &self,
    ) -> impl ExactSizeIterator<Item = Group<'_, M>> + DoubleEndedIterator + Clone + fmt::Debug {
        (0..self.labelling.group_count).map(|number| Group { partition: self, number })
    }

    /// The group with this number, if there is one.
    #[must_use]
    pub fn group(&self, number: usize) -> Option<Group<'_, M>> {
        (number < self.labelling.group_count).then_some(Group { partition: self, number })
    }

    /// Whether the two divide the same values into the same groups, however those are numbered.
    ///
    /// ```
    /// use equipart::Partition;
    ///
    /// let (one, other): (Partition, Partition) = ("1a 2b 3b".parse()?, "1b 2a 3a".parse()?);
    /// assert!(one != other && one.has_same_groups(&other));
    /// assert!(!one.has_same_groups(&"1a 2a 3b".parse()?));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn has_same_groups(&self, other: &Self) -> bool {
        let mut renamed = vec![None; self.labelling.group_count];
        let mut pairs = self.raw_labels().iter().zip(other.raw_labels()).filter(|pair| *pair.0 != HOLE);
        self.labelling.group_count == other.labelling.group_count
            && self.neighbourhood.map.has_same_values(&other.neighbourhood.map)
            && pairs.all(|(&own, &theirs)| *renamed[own as usize].get_or_insert(theirs) == theirs)
    }

    /// The number of a place's group, or `None` at a hole or outside the map.
    #[must_use]
    pub fn group_of(&self, place: impl IntoPlace<M>) -> Option<usize> {
        let place = self.neighbourhood.map.place(place.into_given())?;
        Some(self.raw_labels()[place] as usize)
    }

    /// The number of pairs of neighbours that are in different groups. Cells that touch only at a corner don't count.
    ///
    /// ```
    /// use equipart::{Search, Wrap};
    ///
    /// let ring = Search::new(&"1 1 1 1".parse()?, 2).wrap(Wrap::Horizontal);
    /// assert_eq!(ring.find()?.into_partition().map(|halves| halves.border_len()), Some(2));
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn border_len(&self) -> usize {
        self.neighbourhood.border(self.raw_labels()).len
    }

    /// What the pairs of neighbours in different groups cost together: the weights of a graph's edges, or a grid's
    /// [`border_costs`](crate::Search::border_costs). Without either, each costs 1.
    #[must_use]
    pub fn border_cost(&self) -> u64 {
        self.neighbourhood.border(self.raw_labels()).cost
    }
}

impl<M: Map> PartialEq for Partition<M> {
    fn eq(&self, other: &Self) -> bool {
        self.raw_labels() == other.raw_labels()
            && self.neighbourhood.map.has_same_values(&other.neighbourhood.map)
    }
}

impl<M: Map> Eq for Partition<M> {}

impl<M: Map> Hash for Partition<M> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.values(), self.raw_labels()).hash(state);
    }
}

impl<M: Map> fmt::Debug for Partition<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Partition({})", self.to_string().replace('\n', " / "))
    }
}

/// One group of a [`Partition`].
///
/// ```
/// use equipart::{Cell, Partition};
///
/// let partition: Partition = "4a 3b / 1a 2b".parse()?;
/// let group = partition.groups().last().expect("there are two groups");
/// assert_eq!((group.number(), group.len(), group.sum()), (1, 2, 5));
/// assert!(group.cells().eq([Cell::new(0, 1), Cell::new(1, 1)]));
/// # Ok::<(), equipart::Error>(())
/// ```
pub struct Group<'a, M = Grid> {
    partition: &'a Partition<M>,
    number: usize,
}

impl<M> Clone for Group<'_, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M> Copy for Group<'_, M> {}

impl<'a> Group<'a> {
    /// The group's cells in reading order, as [`places`](Self::places) gives them.
    #[must_use]
    pub fn cells(
        &self,
    ) -> impl ExactSizeIterator<Item = Cell> + DoubleEndedIterator + Clone + fmt::Debug + use<'a> {
        self.places()
    }
}

impl<'a> Group<'a, Graph> {
    /// The group's nodes in ascending order, as [`places`](Self::places) gives them.
    #[must_use]
    pub fn nodes(
        &self,
    ) -> impl ExactSizeIterator<Item = usize> + DoubleEndedIterator + Clone + fmt::Debug + use<'a> {
        self.places()
    }
}

#[expect(clippy::len_without_is_empty, reason = "a group is never empty")]
impl<'a, M: Map> Group<'a, M> {
    /// The group's number, counted from 0.
    #[must_use]
    pub fn number(&self) -> usize {
        self.number
    }

    /// The number of the group's cells or nodes.
    #[must_use]
    pub fn len(&self) -> usize {
        self.members().len()
    }

    /// The sum of the group's values.
    #[must_use]
    pub fn sum(&self) -> u64 {
        let values = self.partition.values().numbers();
        self.members().iter().map(|&place| u64::from(values[place])).sum()
    }

    /// The group's places: the cells of a grid in reading order, or the nodes of a graph in ascending order.
    ///
    /// ```
    /// use equipart::{Cell, Partition, partition::Map};
    ///
    /// fn first_places<M: Map>(partition: &Partition<M>) -> Vec<M::Place> {
    ///     partition.groups().filter_map(|group| group.places().next()).collect()
    /// }
    /// let halves: Partition = "1a 1a / 1b 1b".parse()?;
    /// assert_eq!(first_places(&halves), [Cell::new(0, 0), Cell::new(1, 0)]);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn places(
        &self,
    ) -> impl ExactSizeIterator<Item = M::Place> + DoubleEndedIterator + Clone + fmt::Debug + use<'a, M> {
        let map = self.partition.map();
        self.members().iter().map(move |&place| map.public_place(place))
    }

    /// The numbers of the groups that touch this one, ascending.
    ///
    /// Two groups touch if a place of one is a [neighbour](crate::Search::neighbours) of a place of the other. A partition from
    /// a search has that search's adjacency, wrap, links and walls.
    ///
    /// ```
    /// let stripes: equipart::Partition = "1b 1c 1a / 1b 1c 1a".parse()?;
    /// let touching: Vec<Vec<usize>> = stripes.groups().map(|group| group.neighbours().collect()).collect();
    /// assert_eq!(touching, [vec![2], vec![2], vec![0, 1]]);
    /// # Ok::<(), equipart::Error>(())
    /// ```
    #[must_use]
    pub fn neighbours(
        &self,
    ) -> impl ExactSizeIterator<Item = usize> + DoubleEndedIterator + Clone + fmt::Debug + use<M> {
        let labels = self.partition.raw_labels();
        let mut around = Vec::new();
        let mut groups = Vec::new();
        for &place in self.members() {
            self.partition.neighbourhood.neighbours(place, &mut around);
            groups.extend(
                around.iter().map(|&other| labels[other] as usize).filter(|&group| group != self.number),
            );
        }
        groups.sort_unstable();
        groups.dedup();
        groups.into_iter()
    }

    pub(crate) fn members(&self) -> &'a [Place] {
        let Partition { labelling, members, .. } = self.partition;
        &members.get_or_init(|| Meter::unlimited(|meter| labelling.members(meter)))[self.number]
    }
}

impl<M: Map> fmt::Debug for Group<'_, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places: Vec<_> = self.places().collect();
        f.debug_struct("Group").field("number", &self.number).field("places", &places).finish()
    }
}

/// A group's number as letters: `a` to `z`, then `aa`, `ab`, ...
pub struct Letters(pub usize);

impl Letters {
    fn parse(letters: &str) -> Self {
        let from_one = letters.bytes().fold(0_usize, |number, letter| {
            number.saturating_mul(26).saturating_add(usize::from(letter - b'a') + 1)
        });
        Self(from_one - 1)
    }

    fn len(&self) -> usize {
        iter::successors(Some(self.0), |number| (number / 26).checked_sub(1)).count()
    }
}

impl fmt::Display for Letters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 >= 26 {
            Self(self.0 / 26 - 1).fmt(f)?;
        }
        f.write_char(char::from(b'a' + (self.0 % 26) as u8))
    }
}

impl<M: Map> fmt::Display for Partition<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.neighbourhood.map {
            AnyMap::Grid(grid) => write_cells(grid, self.raw_labels(), f),
            AnyMap::Graph(graph) => write_nodes(graph, self.raw_labels(), f),
        }
    }
}

fn write_nodes(graph: &Graph, labels: &[u32], f: &mut fmt::Formatter<'_>) -> fmt::Result {
    for (node, &group) in labels.iter().enumerate() {
        let (name, value) = graph.name(node).zip(graph.get(node)).unwrap_or_default();
        let start = if node == 0 { "" } else { "\n" };
        write!(f, "{start}{} {value}{}", name.replace(char::is_control, " "), Letters(group as usize))?;
    }
    Ok(())
}

fn write_cells(grid: &Grid, labels: &[u32], f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let entries = labels.iter().enumerate().map(|(index, &label)| grid.at(index).zip(Some(label as usize)));
    let width_of = |entry: Option<(u32, usize)>| {
        entry.map_or(1, |(value, group)| digit_count(value) + Letters(group).len())
    };
    let width = entries.clone().map(width_of).max().unwrap_or(0);
    for (index, entry) in entries.enumerate() {
        if index > 0 {
            f.write_char(if index % grid.cols() == 0 { '\n' } else { ' ' })?;
        }
        (width_of(entry)..width).try_for_each(|_| f.write_char(' '))?;
        match entry {
            Some((value, group)) => write!(f, "{value}{}", Letters(group))?,
            None => f.write_char('#')?,
        }
    }
    Ok(())
}

impl FromStr for Partition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let first = rows(text).next().unwrap_or_default();
        let row_count = rows(text).count();
        let mut cols = entries(first).count();
        let mut builder = Builder::with_capacity(area(row_count, cols)?);
        let mut labels = Vec::new();
        for row in rows(text) {
            let mut found = 0;
            for entry in entries(row) {
                let (value, group) = parse_entry(text, entry)?.unzip();
                found += 1;
                if found <= cols {
                    builder.push(value)?;
                    labels.push(group);
                }
            }
            if found != cols {
                return Err(ragged(text, row, found, cols));
            }
        }
        if row_count == 1 && !first.contains(is_separator) {
            if cols.isqrt().pow(2) != cols {
                let message = format!(
                    "a run of {cols} cells is not a square: end each row with `/`, or put spaces \
                     between the cells of a single row"
                );
                return Err(error_at(text, first, message));
            }
            cols = cols.isqrt();
        }
        let grid = builder.finish(cols)?;
        Self::from_labels(&grid, labels).map_err(|error| place_gap(text, error))
    }
}

/// Turns the error for a skipped group number into one with a line and column: those of the first cell of a later group.
fn place_gap(text: &str, error: Error) -> Error {
    let Error::SkippedGroup { group } = error else { return error };
    let is_later = |entry: &&str| matches!(parse_entry(text, entry), Ok(Some((_, other))) if other > group);
    let entry = rows(text).flat_map(entries).find(is_later).unwrap_or(text);
    let message = format!(
        "found {}, but no cell is in group `{}`: letter the groups from `a`, without gaps",
        quoted(entry),
        Letters(group)
    );
    error_at(text, entry, message)
}

fn is_separator(symbol: char) -> bool {
    symbol.is_whitespace() || matches!(symbol, ',' | ';')
}

/// Splits a row into the texts of its cells. Each ends at a separator, after a `#`, or after its letters.
fn entries(mut row: &str) -> impl Iterator<Item = &str> {
    iter::from_fn(move || {
        row = row.trim_start_matches(is_separator);
        let mut previous = row.chars().next()?;
        let is_end = |&(_, symbol): &(usize, char)| {
            let done = previous == '#' || previous.is_ascii_lowercase() && !symbol.is_ascii_lowercase();
            previous = symbol;
            done || is_separator(symbol)
        };
        let end = row.char_indices().skip(1).find(is_end).map_or(row.len(), |(end, _)| end);
        let entry;
        (entry, row) = row.split_at(end);
        Some(entry)
    })
}

/// A cell's value and group, or `None` for a hole.
fn parse_entry(text: &str, entry: &str) -> Result<Option<(u32, usize)>, Error> {
    if entry == "#" {
        return Ok(None);
    }
    let value = entry.trim_end_matches(|symbol: char| symbol.is_ascii_lowercase());
    let letters = &entry[value.len()..];
    if !value.is_empty()
        && !letters.is_empty()
        && let Some(value) = parse_value(text, value)?
    {
        return Ok(Some((value, Letters::parse(letters).0)));
    }
    let message = format!(
        "expected a value and its group's letters, such as `7a`, or `#`, but found {}",
        quoted(entry)
    );
    Err(error_at(text, entry, message))
}
