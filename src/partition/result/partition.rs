//! A grid whose cells are labelled with groups.

use std::any::Any;
use std::borrow::Borrow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock, OnceLock};

use crate::partition::graph::{IntoPlace, Map, Neighbourhood, Topology, on_graph};
use crate::{Cell, Error, Graph, Grid};

/// The label of a hole.
pub const HOLE: u32 = u32::MAX;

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
/// to read: to keep one, use [`node_labels`](Self::node_labels) or the `serde` feature.
#[derive(Clone)]
pub struct Partition<M = Grid> {
    map: M,
    /// `None` for the four sides, which spares each listed copy a reference count.
    neighbourhood: Option<Arc<Neighbourhood>>,
    /// In reading order.
    labels: Vec<u32>,
    group_count: usize,
    /// Built on demand, so that listing does not pay for it.
    members: OnceLock<Members>,
}

/// The cells of all groups, one group after another.
#[derive(Clone)]
struct Members {
    starts: Vec<u32>,
    indices: Vec<u32>,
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
        // A label as large as the area always skips a number, so nothing is lost by capping it.
        let packed = |label: Option<usize>| label.map_or(HOLE, |group| group.min(expected) as u32);
        let labels: Vec<u32> =
            labels.into_iter().take(expected + 1).map(|label| packed(label.into())).collect();
        if labels.len() != expected {
            return Err(Error::LabelCount { expected, found: labels.len() });
        }
        let mut used = vec![false; expected + 1];
        for (index, &label) in labels.iter().enumerate() {
            match (grid.at(index), label) {
                (None, HOLE) => {}
                (None, _) | (_, HOLE) => {
                    return Err(Error::MisplacedLabel { cell: Cell::at_index(index, grid.cols()) });
                }
                _ => used[label as usize] = true,
            }
        }
        let group_count = used.iter().take_while(|&&used| used).count();
        if used[group_count..].contains(&true) {
            return Err(Error::SkippedGroup { group: group_count });
        }
        Ok(Self::from_parts(grid, Arc::default(), labels, group_count))
    }

    /// The caller labels every cell, with every number below `group_count`, before users see it.
    pub(crate) fn from_parts(
        grid: &Grid,
        neighbourhood: Arc<Neighbourhood>,
        labels: Vec<u32>,
        group_count: usize,
    ) -> Self {
        let neighbourhood = (!neighbourhood.is_default()).then_some(neighbourhood);
        Self { map: grid.clone(), neighbourhood, labels, group_count, members: OnceLock::new() }
    }

    /// The same groups on a map with the same places: itself if that is a grid, and otherwise `copy`.
    #[inline]
    pub(crate) fn lent_on<'a, M: Map>(
        &'a self,
        map: &M,
        copy: &'a mut Option<Partition<M>>,
    ) -> &'a Partition<M> {
        if let Some(same) = (self as &dyn Any).downcast_ref() {
            return same;
        }
        let copy = copy.get_or_insert_with(|| self.copied_on(map));
        copy.raw_labels_mut().copy_from_slice(&self.labels);
        copy
    }

    /// The grid that is partitioned.
    #[must_use]
    pub fn grid(&self) -> &Grid {
        &self.map
    }

    /// The group of every cell in reading order, with `None` at a hole.
    #[must_use]
    pub fn labels(
        &self,
    ) -> impl ExactSizeIterator<Item = Option<usize>> + DoubleEndedIterator + Clone + fmt::Debug + '_ {
        self.labels.iter().map(|&label| unpacked(label))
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
        let labels = labels.into_iter().map(|label| *label.borrow());
        let partition =
            Partition::from_labels(graph.values(), labels).map_err(|error| on_graph(error, graph))?;
        let topology = Topology { graph: Some(graph.clone()), ..Topology::default() };
        Ok(partition.on(graph).with_neighbourhood(Neighbourhood::unmetered(&topology, graph.values())))
    }

    /// The graph that is partitioned, without a search's links and walls.
    #[must_use]
    pub fn graph(&self) -> &Graph {
        &self.map
    }

    /// The group of every node.
    #[must_use]
    pub fn node_labels(
        &self,
    ) -> impl ExactSizeIterator<Item = usize> + DoubleEndedIterator + Clone + fmt::Debug + '_ {
        self.labels.iter().map(|&label| label as usize)
    }
}

impl<M: Map> Partition<M> {
    /// The same groups on a map with the same places.
    pub(crate) fn on<N: Map>(self, map: &N) -> Partition<N> {
        let Self { neighbourhood, labels, group_count, members, .. } = self;
        Partition { map: map.clone(), neighbourhood, labels, group_count, members }
    }

    /// The same as a copy.
    #[inline]
    pub(crate) fn copied_on<N: Map>(&self, map: &N) -> Partition<N> {
        let neighbourhood = self.neighbourhood.clone();
        let labels = self.labels.clone();
        Partition {
            map: map.clone(),
            neighbourhood,
            labels,
            group_count: self.group_count,
            members: OnceLock::new(),
        }
    }

    pub(crate) fn with_neighbourhood(self, neighbourhood: Neighbourhood) -> Self {
        Self { neighbourhood: Some(Arc::new(neighbourhood)), ..self }
    }

    /// A copy in the form that the engines and the verifier take.
    pub(crate) fn on_values(&self) -> Partition {
        self.clone().on(self.values())
    }

    pub(crate) fn map(&self) -> &M {
        &self.map
    }

    pub(crate) fn values(&self) -> &Grid {
        self.map.as_grid()
    }

    pub(crate) fn neighbourhood(&self) -> &Neighbourhood {
        static FOUR_SIDES: LazyLock<Neighbourhood> = LazyLock::new(Neighbourhood::default);
        self.neighbourhood.as_deref().unwrap_or(&FOUR_SIDES)
    }

    /// The labels in reading order, with [`HOLE`] at holes.
    pub(crate) fn raw_labels(&self) -> &[u32] {
        &self.labels
    }

    /// Lets a listing reuse one partition for all of its results.
    #[inline]
    pub(crate) fn raw_labels_mut(&mut self) -> &mut [u32] {
        if self.members.get_mut().is_some() {
            self.members = OnceLock::new();
        }
        &mut self.labels
    }

    /// The groups, in the order of their numbers.
    #[must_use]
    pub fn groups(
        &self,
    ) -> impl ExactSizeIterator<Item = Group<'_, M>> + DoubleEndedIterator + Clone + fmt::Debug {
        (0..self.group_count).map(|number| self.group_at(number))
    }

    /// The group with this number, if there is one.
    #[must_use]
    pub fn group(&self, number: usize) -> Option<Group<'_, M>> {
        (number < self.group_count).then(|| self.group_at(number))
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
        let mut renamed = vec![None; self.group_count];
        let mut pairs = self.labels.iter().zip(&other.labels).filter(|pair| *pair.0 != HOLE);
        self.group_count == other.group_count
            && self.values() == other.values()
            && pairs.all(|(&own, &theirs)| *renamed[own as usize].get_or_insert(theirs) == theirs)
    }

    /// The group with this number, which exists.
    pub(crate) fn group_at(&self, number: usize) -> Group<'_, M> {
        Group { partition: self, number }
    }

    /// The number of a place's group, or `None` at a hole or outside the map.
    #[must_use]
    pub fn group_of(&self, place: impl IntoPlace<M>) -> Option<usize> {
        unpacked(self.labels[self.values().index_of(place.into_cell())?])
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
        self.neighbourhood().border(self.values(), &self.labels).len
    }

    /// What those pairs cost together: the weights of a graph's edges, or a grid's
    /// [`border_costs`](crate::Search::border_costs). Without either, each costs 1.
    #[must_use]
    pub fn border_cost(&self) -> u64 {
        self.neighbourhood().border(self.values(), &self.labels).cost
    }
}

impl Members {
    fn new(labels: &[u32], group_count: usize) -> Self {
        let groups = labels.iter().map(|&label| unpacked(label));
        let mut starts = vec![0; group_count + 1];
        for group in groups.clone().flatten() {
            starts[group] += 1;
        }
        for group in 1..starts.len() {
            starts[group] += starts[group - 1];
        }
        // Filling each group from its end leaves `starts` at the beginnings.
        let mut indices = vec![0; starts[group_count] as usize];
        for (index, label) in groups.enumerate().rev() {
            if let Some(group) = label {
                starts[group] -= 1;
                indices[starts[group] as usize] = index as u32;
            }
        }
        Self { starts, indices }
    }
}

fn unpacked(label: u32) -> Option<usize> {
    (label != HOLE).then_some(label as usize)
}

impl<M: Map> PartialEq for Partition<M> {
    fn eq(&self, other: &Self) -> bool {
        self.labels == other.labels && self.values() == other.values()
    }
}

impl<M: Map> Eq for Partition<M> {}

impl<M: Map> Hash for Partition<M> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.values(), &self.labels).hash(state);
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
    /// The group's cells, in reading order.
    #[must_use]
    pub fn cells(
        &self,
    ) -> impl ExactSizeIterator<Item = Cell> + DoubleEndedIterator + Clone + fmt::Debug + use<'a> {
        let cols = self.partition.map.cols();
        self.indices().iter().map(move |&index| Cell::at_index(index as usize, cols))
    }
}

impl<'a> Group<'a, Graph> {
    /// The group's nodes, ascending.
    #[must_use]
    pub fn nodes(
        &self,
    ) -> impl ExactSizeIterator<Item = usize> + DoubleEndedIterator + Clone + fmt::Debug + use<'a> {
        self.indices().iter().map(|&node| node as usize)
    }
}

#[expect(clippy::len_without_is_empty, reason = "a group is never empty")]
impl<'a, M: Map> Group<'a, M> {
    /// The group's number, counted from 0.
    #[must_use]
    pub fn number(&self) -> usize {
        self.number
    }

    /// The number of its cells or nodes.
    #[must_use]
    pub fn len(&self) -> usize {
        self.indices().len()
    }

    /// The sum of its values.
    #[must_use]
    pub fn sum(&self) -> u64 {
        let values = self.indices().iter().filter_map(|&index| self.partition.values().at(index as usize));
        values.map(u64::from).sum()
    }

    pub(crate) fn indices(&self) -> &'a [u32] {
        let Partition { labels, group_count, members, .. } = self.partition;
        let Members { starts, indices } = members.get_or_init(|| Members::new(labels, *group_count));
        &indices[starts[self.number] as usize..starts[self.number + 1] as usize]
    }
}

impl<M: Map> fmt::Debug for Group<'_, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cols = self.partition.values().cols();
        let places: Vec<_> =
            self.indices().iter().map(|&index| M::place_of(Cell::at_index(index as usize, cols))).collect();
        f.debug_struct("Group").field("number", &self.number).field("places", &places).finish()
    }
}
