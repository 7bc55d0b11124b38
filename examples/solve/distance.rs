//! The steps from each place to each group's nearest pin, as costs.

use std::collections::HashMap;

use equipart::Search;
use equipart::partition::Map;

use crate::failure::{Failure, bad_usage};

/// The most distances that are worked out, which is as many costs as the library keeps by default.
const MOST_DISTANCES: usize = 1 << 25;

pub fn to_pins<M: Map>(
    search: Search<M>,
    pins: &[(M::Place, usize)],
    k: usize,
) -> Result<Search<M>, Failure> {
    let mut places = Vec::new();
    let mut indices = HashMap::new();
    let mut sources = HashMap::<usize, Vec<usize>>::new();
    let mut index_of = |place, places: &mut Vec<M::Place>| {
        *indices.entry(place).or_insert_with(|| {
            places.push(place);
            places.len() - 1
        })
    };
    for &(place, group) in pins {
        sources.entry(group).or_default().push(index_of(place, &mut places));
    }
    if let Some(group) = (0..k).find(|group| !sources.contains_key(group)) {
        return Err(bad_usage(format!("distances are counted from pins, but group {group} has none")));
    }
    let mut neighbours: Vec<Vec<usize>> = Vec::new();
    while let Some(&place) = places.get(neighbours.len()) {
        neighbours.push(search.neighbours(place).map(|other| index_of(other, &mut places)).collect());
    }
    if places.len().saturating_mul(k) > MOST_DISTANCES {
        return Err(bad_usage(format!(
            "the places times the groups may be at most {MOST_DISTANCES} for distances"
        )));
    }
    let steps: Vec<Vec<u32>> = (0..k).map(|group| steps_from(&sources[&group], &neighbours)).collect();
    Ok(search.costs(move |place, group| indices.get(&place).map_or(0, |&index| steps[group][index])))
}

/// The steps from the nearest of `sources` to each place. A place on another island counts as further than any on this one.
fn steps_from(sources: &[usize], neighbours: &[Vec<usize>]) -> Vec<u32> {
    let far = neighbours.len() as u32;
    let mut steps = vec![far; neighbours.len()];
    let mut queue = sources.to_vec();
    let mut next = 0;
    for &source in sources {
        steps[source] = 0;
    }
    while let Some(&place) = queue.get(next) {
        for &other in &neighbours[place] {
            if steps[other] == far {
                steps[other] = steps[place] + 1;
                queue.push(other);
            }
        }
        next += 1;
    }
    steps
}
