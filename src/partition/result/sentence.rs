//! The wording of each [`Proof`].

use std::fmt;

use super::proof::{Lack, Proof};
use super::tally::group_with;
use crate::partition::rules::{Amount, CheckedRules, Measure};
use crate::text::counted;

/// A message about the heaviest cells lists up to this many values. Of more, it gives only the first and the last.
const MOST_LISTED: usize = 12;

/// Displays a proof as an English sentence, which speaks of cells for a grid and of nodes for a graph.
pub struct Sentence<'a> {
    pub proof: &'a Proof,
    pub rules: &'a CheckedRules,
}

/// How a sentence names a lower bound, or else an upper one.
fn least_or_most(is_least: bool) -> &'static str {
    if is_least { "at least" } else { "at most" }
}

impl fmt::Display for Sentence<'_> {
    #[expect(clippy::too_many_lines, reason = "a table with one sentence for each proof")]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rules = self.rules;
        let k = rules.k;
        let either = |on_grid, on_graph| if rules.is_on_graph() { on_graph } else { on_grid };
        let cell = either("cell", "node");
        let grid = either("grid", "graph");
        let count = |cells| counted(cells, cell);
        let site = |place| rules.site(place);
        // A grid's site reads "row 1, column 2", and needs words before it that a graph's "node 7" does not.
        let the_cell = |place| format!("{}{}", either("the cell at ", ""), site(place));
        let among = |place| format!("{}{} among them", either("the one at ", ""), site(place));
        let both = |one, other| format!("{} and {}{}", site(one), either("at ", ""), site(other));
        let the_cells = |one, other| format!("{}{}", either("the cells at ", ""), both(one, other));
        let island = |place, Amount { size, sum }| {
            format!("the island at {}, with {} and a sum of {sum}", site(place), count(size))
        };
        let without = |place, pieces| {
            format!("without {}, the {grid} is in {}", the_cell(place), counted(pieces, "piece"))
        };
        let miscount = |islands, groups| {
            let limit = least_or_most(groups > k as u64);
            let pieces = counted(islands, "piece");
            format!("the {grid} is in {pieces}, which hold {limit} {}, not {k}", counted(groups, "group"))
        };
        let sums_to = |reach, allowed| {
            let [limit, other_limit] = [reach > allowed, reach < allowed].map(least_or_most);
            format!("sums to {limit} {reach}, but must sum to {other_limit} {allowed}")
        };
        match *self.proof {
            Proof::TooFewCells { cells } => {
                write!(f, "{} can't make {}", count(cells), counted(k as u64, "group"))
            }
            Proof::Indivisible { measure: Measure::Size, total } => {
                write!(f, "the number of {cell}s, {total}, does not divide by {k}")
            }
            Proof::Indivisible { total, .. } => write!(f, "the total {total} does not divide by {k}"),
            Proof::EmptyWindow { measure, group } => write!(
                f,
                "no whole {} is near enough to the target of group {group}: round the rule (`rounded`, or `~` after \
                 its text), or widen it",
                measure.noun()
            ),
            Proof::EmptyGroup { group } => {
                write!(f, "the rule for sizes gives group {group} no {cell}s, but groups are never empty")
            }
            Proof::TotalMissed { measure, held, total } => {
                let noun = measure.noun();
                let limit = least_or_most(held > u128::from(total));
                write!(f, "the rule for {noun}s adds up to {limit} {held}, but the {grid} has {total}")
            }
            Proof::ExtremeCell { at, value, reach, allowed } => {
                let sums = sums_to(reach, allowed);
                write!(
                    f,
                    "{} holds {value}, so its group {sums} for all groups to meet the rule",
                    the_cell(at)
                )
            }
            Proof::SizeAgainstSum { group, size, reach, allowed } => {
                let limit = least_or_most(reach > allowed);
                write!(f, "group {group} has {limit} {}, so it {}", count(size), sums_to(reach, allowed))
            }
            Proof::Remainder { modulus, remainder: 0, sum, .. } => {
                write!(f, "every value is a multiple of {modulus}, so no group can sum to {sum}")
            }
            Proof::Remainder { modulus, remainder, size, sum } => write!(
                f,
                "every value is {remainder} more than a multiple of {modulus}, so no group of size {size} can sum \
                 to {sum}"
            ),
            Proof::SumsMissTotal { lightest, heaviest, step, held, total } => {
                match step {
                    0 => write!(f, "every value is {lightest}")?,
                    1 => write!(f, "the values run from {lightest} to {heaviest}")?,
                    _ => write!(f, "the values run from {lightest} to {heaviest} in steps of {step}")?,
                }
                let limit = least_or_most(held > u128::from(total));
                write!(
                    f,
                    ", so groups that meet the rules sum to {limit} {held} together, but the {grid} has {total}"
                )
            }
            Proof::TogetherButPinned { at, other } => {
                write!(f, "{} must be together, but are pinned to different groups", the_cells(at, other))
            }
            Proof::TogetherTooMuch { at, cells, measure, held, most } => {
                write!(f, "{cells} {cell}s must be together, {}, which gives their group ", among(at))?;
                write!(f, "a {} of at least {held}, but it may have no more than {most}", measure.noun())
            }
            Proof::TogetherTooFar { at, other, largest } => {
                write!(f, "{} must be together, but ", the_cells(at, other))?;
                write!(f, "no path of {} or fewer joins them, and no group is larger", count(largest))
            }
            Proof::TogetherOnIslands { at, other } => {
                write!(f, "{} must be together, but lie on different islands", the_cells(at, other))
            }
            Proof::ApartButJoined { at, other } => write!(
                f,
                "{} must be apart, but `together` or pins put them in one group",
                the_cells(at, other)
            ),
            Proof::TooManyApart { at, cells } => {
                let groups = counted(k as u64, "group");
                write!(f, "{cells} {cell}s, {}, must all be apart, which {groups} can't do", among(at))
            }
            Proof::PinsOnIslands { at, other, group } => {
                write!(f, "group {group} is pinned at {}, which are on different islands", both(at, other))
            }
            Proof::TooManyIslands { islands } => f.write_str(&miscount(islands, islands)),
            Proof::IslandsMissK { islands, groups } => f.write_str(&miscount(islands, groups)),
            Proof::NoGroupForIsland { at, unpinned: 0 } => {
                write!(f, "every group is pinned elsewhere, so none is left for the island at {}", site(at))
            }
            Proof::NoGroupForIsland { at, unpinned } => {
                write!(
                    f,
                    "at least {} islands have no pin, the one at {} among them, ",
                    unpinned + 1,
                    site(at)
                )?;
                write!(f, "but that leaves them only {}", counted(unpinned, "unpinned group"))
            }
            Proof::IslandIndivisible { at, amount, .. } => {
                write!(f, "{}, can't hold whole groups", island(at, amount))
            }
            Proof::IslandMisfitsPins { at, pinned, measure, taken, total } => {
                let is_over = taken > u128::from(total);
                write!(f, "the island at {} has a {} of {total}, ", site(at), measure.noun())?;
                write!(
                    f,
                    "but the {} pinned on it must take {} ",
                    counted(pinned, "group"),
                    least_or_most(is_over)
                )?;
                write!(f, "{taken}{}", if is_over { "" } else { ", and no group is unpinned" })
            }
            Proof::IslandUnfillable { at, amount, pinned: 0 } => {
                write!(f, "no choice of groups fills {}", island(at, amount))
            }
            Proof::IslandUnfillable { at, amount, pinned } => {
                let groups = counted(pinned, "group");
                write!(f, "no choice of groups fills {}, given the {groups} pinned on it", island(at, amount))
            }
            Proof::NoIslandForGroup { at, group, measure, needed, room } => {
                write!(f, "group {group} needs a {} of at least {needed}, ", measure.noun())?;
                write!(f, "but no island has room for more than {room}, as the one at {} does", site(at))
            }
            Proof::IslandsUnpackable { at, islands } => {
                write!(f, "the groups can't be dealt out to fill all {islands} islands at once, ")?;
                write!(f, "the one at {} among them", site(at))
            }
            Proof::Colouring { at, more, fewer } => write!(
                f,
                "coloured like a chessboard, the piece at {} has {more} {cell}s of one colour and {fewer} of the \
                 other, and connected groups of the allowed sizes can't make up that difference",
                site(at)
            ),
            Proof::TooManyPins { at, group, pins, most } => write!(
                f,
                "group {group} has {pins} pins, one of them at {}, but at most {}",
                site(at),
                count(most)
            ),
            Proof::PinsTooFar { at, other, group, path, most } => {
                write!(f, "the shortest path between the pins of group {group} at {} ", both(at, other))?;
                write!(f, "has {path} {cell}s, but the group has at most {most}")
            }
            Proof::PinsCutOff { at, other, group } => {
                let obstacles = either("walls, holes or other pins", "walls or other pins");
                write!(
                    f,
                    "{obstacles} cut every path between the pins of group {group} at {}",
                    both(at, other)
                )
            }
            Proof::PinWalledIn { at, group, lack } => {
                let obstacles = either("walls, holes, edges or other pins", "other pins");
                write!(f, "the pin of group {group} at {} is walled in by {obstacles}, with ", site(at))?;
                match lack {
                    Lack::Cells { needed, available } => {
                        write!(f, "{} where it needs {needed}", count(available))
                    }
                    Lack::Value(measure) => {
                        write!(f, "less value than the rule for {} asks", measure.subject())
                    }
                }
            }
            Proof::OutOfReach { at } => {
                write!(f, "every group is pinned, and none can get from its pins to {} ", the_cell(at))?;
                write!(f, "and stay within its limits")
            }
            Proof::CutLeavesTooMuch { at, pieces, lack } => {
                write!(
                    f,
                    "{}, and whole groups within a piece leave the group through that {cell} ",
                    without(at, pieces)
                )?;
                match lack {
                    Lack::Cells { needed, available } => {
                        write!(f, "at least {needed} {cell}s to cover, with room for {available}")
                    }
                    Lack::Value(_) => write!(f, "more value than it may hold"),
                }
            }
            Proof::CutHoldsTooFew { at, pieces, groups } => {
                write!(f, "{}, with room for {}, ", without(at, pieces), counted(groups, "whole group"))?;
                write!(f, "and the group through that {cell} can't bring that to {k}")
            }
            Proof::GroupsHemmedIn { at, group, others, lack } => {
                write!(f, "group {group}, pinned at {}, ", site(at))?;
                if others > 0 {
                    write!(f, "and {} near it ", counted(others, "other pinned group"))?;
                }
                match lack {
                    Lack::Cells { needed, available } => {
                        write!(f, "must cover at least {needed} {cell}s, but can get to only {available}")?;
                    }
                    Lack::Value(measure) => {
                        write!(f, "can't get to as much value as the rule for {} asks", measure.subject())?;
                    }
                }
                write!(
                    f,
                    " through {}",
                    either("the gaps between holes and pins or walls", "the edges around")
                )
            }
            Proof::RegionUnserved { at, cells, pinned, entrances, lack } => {
                write!(f, "every group is pinned, but a region of {} around {} ", count(cells), site(at))?;
                write!(
                    f,
                    "has the pins of {} and {}, ",
                    counted(pinned, "group"),
                    counted(entrances, "entrance")
                )?;
                write!(f, "and the groups that can get there ")?;
                match lack {
                    Lack::Cells { available, .. } => {
                        write!(f, "can cover at most {available} of its {cell}s")
                    }
                    Lack::Value(_) => write!(f, "can't take all of its value"),
                }
            }
            Proof::Pigeonholes { cells, value, each, least, most, .. } => {
                write!(
                    f,
                    "{cells} {cell}s hold {value} or more, so one of the {k} groups has {each} of them "
                )?;
                write!(f, "and {}", sums_to(least, most))
            }
            Proof::HeavyCellsWaste { cells, rest, groups, needed, .. } => {
                write!(f, "without the {}, {rest} is left ", counted(cells, &format!("heaviest {cell}")))?;
                write!(f, "for at least {}, but each must sum to at least {needed}", counted(groups, "group"))
            }
            Proof::HeavyCellsUndealable { ref values, rest, .. } => {
                let listed = match values[..] {
                    [first, .., last] if values.len() > MOST_LISTED => format!("{first} down to {last}"),
                    _ => values.iter().map(u64::to_string).collect::<Vec<_>>().join(", "),
                };
                write!(
                    f,
                    "however the {} heaviest {cell}s ({listed}) are dealt out, some group gets more ",
                    values.len()
                )?;
                write!(
                    f,
                    "than its rule allows, or the {rest} in the other {cell}s can't make up what the groups lack"
                )
            }
            Proof::NoComposition { size, sum } => {
                write!(f, "there is no {}, even if its {cell}s need not touch", group_with(size, sum, cell))
            }
            Proof::ValuesUndealable(ref tally) => f.write_str(&tally.sentence(k, cell, grid)),
            Proof::Uncoverable { at } => write!(f, "no valid group can hold {}", the_cell(at)),
            Proof::TooFewPartners { at, cells } => {
                let partners = counted(cells as u64 - 1, "neighbour");
                write!(f, "{cells} {cell}s, {}, have only {partners} to pair with", among(at))
            }
            Proof::CrowdedRegion { at, cells: 1 } => write!(
                f,
                "no valid group that holds {} leaves a rest that the other groups can cover",
                the_cell(at)
            ),
            Proof::CrowdedRegion { at, cells } => {
                write!(
                    f,
                    "the valid groups can't cover {cells} {cell}s, {}, unless they overlap ",
                    among(at)
                )?;
                write!(f, "or cut off a piece that whole groups can't fill")
            }
            Proof::NoPlaceForRichGroup { like, count } => {
                write!(
                    f,
                    "some group must hold at least {count} {cell}s with the value of {}, ",
                    the_cell(like)
                )?;
                write!(f, "and no such group leaves a rest that the other groups can cover")
            }
            Proof::StraddlersMiss { is_row, last, cells } => {
                let stripe = if is_row { "row" } else { "column" };
                write!(
                    f,
                    "the {} up to {stripe} {last} can't be made into whole groups, whatever is taken by groups ",
                    counted(cells, "cell")
                )?;
                write!(
                    f,
                    "that reach into {stripe} {}: going by the least and the greatest value in each {stripe}, ",
                    last + 1
                )?;
                write!(f, "those can't take both a number of cells and a sum that leave the right rest")
            }
            Proof::NoFractionalCover => write!(
                f,
                "the valid groups can't cover every {cell} exactly once, even if they are taken in fractions"
            ),
            Proof::Exhausted => write!(f, "the search was exhausted: no split meets every rule"),
            Proof::InQuantity(Measure::Size, ref proof) => {
                write!(f, "with their number for its value, {}", Sentence { proof, rules })
            }
            Proof::InQuantity(measure, ref proof) => {
                write!(f, "{}{}", measure.preface(), Sentence { proof, rules })
            }
            Proof::OnMergedCells(ref proof) => write!(
                f,
                "counting neighbours that must be together as one {cell}, {}",
                Sentence { proof, rules }
            ),
        }
    }
}
