//! Deals nine people into teams: counts the ways, jumps to one, and searches for the fairest.

use std::ops::ControlFlow;

use equipart::grouping;

struct Player {
    name: &'static str,
    rating: u32,
}

fn describe<'a>(teams: impl IntoIterator<Item = impl AsRef<[&'a Player]>>) -> String {
    let names = |team: &[&Player]| team.iter().map(|player| player.name).collect::<Vec<_>>().join(", ");
    teams.into_iter().map(|team| names(team.as_ref())).collect::<Vec<_>>().join(" | ")
}

fn main() -> Result<(), equipart::Error> {
    let players = [
        ("Aldo", 12),
        ("Beat", 19),
        ("Carla", 25),
        ("David", 8),
        ("Evi", 17),
        ("Flip", 30),
        ("Gary", 11),
        ("Hugo", 22),
        ("Ida", 15),
    ]
    .map(|(name, rating)| Player { name, rating });

    let rooms = grouping::by_sizes(&players, &[2, 3, 4])?;
    println!("{} ways to fill rooms for 2, 3 and 4", rooms.total());
    for (index, teams) in (0..).zip(rooms.range(..2)).chain((1000..).zip(rooms.at(1000))) {
        println!("{index:>6}: {}", describe(teams));
    }

    // Teams have no names, so swapping two of them gives nothing new.
    let mut trios = grouping::by_sizes(&players, &[3, 3, 3])?.unlabelled();
    println!("{} ways to form three teams of three", trios.total());
    let mut lowest = u32::MAX;
    let mut fairest = String::new();
    trios.visit(|teams| {
        let ratings = teams.iter().map(|team| team.iter().map(|player| player.rating).sum::<u32>());
        let strongest = ratings.max().unwrap_or(0);
        if strongest < lowest {
            lowest = strongest;
            fairest = describe(teams.iter());
        }
        ControlFlow::Continue(())
    });
    println!("fairest, with no team rated above {lowest}: {fairest}");

    println!(
        "{} ways to form three teams of any size",
        grouping::by_count(&players, 3)?.unlabelled().total()
    );
    Ok(())
}
