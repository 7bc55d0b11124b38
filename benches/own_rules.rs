//! Puzzles and tilings under rules of the user's own. With `--write DIR`, it leaves their candidates for `peers/candidates.py`.

#[path = "ladder/random.rs"]
#[allow(dead_code, reason = "shared with the other benchmarks")]
mod random;
#[path = "../examples/regions/rules.rs"]
#[allow(dead_code, reason = "shared with the example")]
mod rules;

use std::collections::HashMap;
use std::error::Error;
use std::fs;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use clap::Parser;
use equipart::{Balance, Cell, Grid, Partition, Search};
use itertools::Itertools;
use random::Random;

type Groups = Vec<Vec<Cell>>;

/// Prints the answers that each question has, up to its limit, and the seconds that counting them took.
#[derive(Parser)]
struct Options {
    /// Any text; it decides the puzzles
    #[arg(long, default_value = "1")]
    seed: String,
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
    /// Passed by `cargo bench`
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::parse();
    let random = &mut Random::new(&options.seed);
    let floor = Grid::filled(20, 20, 0)?;
    let is_t = |group: &[Cell]| group.iter().any(|&cell| rules::borders(cell, group) == 1);
    let questions = [
        ("five-cells", rules::five_cells(&five_cells(random)?), Some(2)),
        ("shikaku", rules::shikaku(&shikaku(random)?), Some(2)),
        (
            "boxes",
            Search::new(&floor, 36)
                .sizes(Balance::any())
                .choose_from(rules::boxes(&floor, 6, 24))
                .seed(random.below(99) as u64),
            Some(1),
        ),
        ("t-tetrominoes", Search::new(&Grid::filled(12, 12, 0)?, 36).allow(is_t), None),
    ];
    println!("question\tanswers\tseconds\tfrom_its_candidates");
    for (name, search, most) in questions {
        let (answers, seconds) = timed(&search, most)?;
        let (found, candidates) = candidates(search)?;
        let k = found.groups().len();
        let listed =
            Search::new(found.grid(), k).sizes(Balance::any()).sums(Balance::any()).choose_from(&candidates);
        let (same, from_list) = timed(&listed, most)?;
        assert_eq!(same, answers);
        println!("{name}\t{answers}\t{seconds:.4}\t{from_list:.4}");
        if let Some(folder) = &options.write {
            let line =
                |group: &Vec<Cell>| group.iter().map(|cell| format!("{},{}", cell.row, cell.col)).join(" ");
            let text = format!(
                "{k} {} {answers} {from_list}\n{}",
                most.unwrap_or(0),
                candidates.iter().map(line).join("\n")
            );
            fs::create_dir_all(folder)?;
            fs::write(folder.join(format!("{name}.txt")), text)?;
        }
    }
    Ok(())
}

/// It fails after a second.
fn timed(search: &Search, most: Option<u64>) -> Result<(u64, f64), Box<dyn Error>> {
    let search = search.clone().time_limit(Duration::from_secs(1));
    let start = Instant::now();
    let answers = match most {
        Some(most) => search.count_up_to(most)?,
        None => search.count()?.try_into()?,
    };
    Ok((answers, start.elapsed().as_secs_f64()))
}

/// An answer, and the groups that pass. A last test sees just those, and the groups of the answer a second time.
fn candidates(search: Search) -> Result<(Partition, Groups), Box<dyn Error>> {
    let (log, groups) = mpsc::channel();
    let found = search.allow(move |group| log.send(group.to_vec()).is_ok()).find()?;
    Ok((found.into_partition().ok_or("no answer")?, groups.try_iter().unique().collect()))
}

/// 15×15, with a clue in every other cell or so.
fn five_cells(random: &mut Random) -> Result<Grid, Box<dyn Error>> {
    let search = Search::new(&Grid::filled(15, 15, 0)?, 45).seed(1 + random.below(1000) as u64);
    let answer = search.find()?.into_partition().ok_or("no answer")?;
    let groups: Groups = answer.groups().map(|group| group.cells().collect()).collect();
    let clue =
        |cell| Some(rules::borders(cell, &groups[answer.group_of(cell)?]) * u32::from(random.below(2) > 0));
    Ok(Grid::from_fn(15, 15, clue)?)
}

/// 20×20, cut again and again until the boxes are small.
fn shikaku(random: &mut Random) -> Result<Grid, Box<dyn Error>> {
    let mut waiting = vec![[0..20, 0..20]];
    let mut clues = HashMap::new();
    while let Some(sides) = waiting.pop() {
        let area = sides[0].len() * sides[1].len();
        let axis = usize::from(sides[1].len() > sides[0].len());
        if area <= 6 + random.below(20) {
            let [row, col] = sides.map(|side| side.start + random.below(side.len()));
            clues.insert(Cell::new(row, col), area as u32);
        } else {
            let mut near = sides.clone();
            let mut far = sides;
            near[axis].end = near[axis].start + 1 + random.below(near[axis].len() - 1);
            far[axis].start = near[axis].end;
            waiting.extend([near, far]);
        }
    }
    Ok(Grid::from_fn(20, 20, |cell| Some(clues.get(&cell).copied().unwrap_or(0)))?)
}
