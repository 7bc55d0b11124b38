use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, process};

use equipart::Grid;
use equipart::grid::Reader;

use super::*;

const ANSWER: &str = "1a 5a 6b\n7c 9a 0b\n8c 0c 9b\n";

/// The exit status, standard output and standard error.
fn solve(args: &[&str]) -> (u8, String, String) {
    let mut out = Vec::new();
    let mut err = Vec::new();
    let status = run(["solve"].iter().chain(args), false, &mut out, &mut err);
    (status, String::from_utf8(out).unwrap(), String::from_utf8(err).unwrap())
}

fn answered(out: &str) -> (u8, String, String) {
    (0, out.to_owned(), String::new())
}

#[test]
fn prints_one_partition() {
    assert_eq!(solve(&["156790809", "3"]), answered(ANSWER));
    let limited = ["156/790/809", "3", "--seed", "7", "--time-limit", "600.5", "--memory-limit", "0"];
    assert_eq!(solve(&limited), answered(ANSWER));
}

#[test]
fn prints_none_and_the_reason_apart() {
    for args in [&["156790808", "3"][..], &["156790819", "3"], &["156790808", "3", "--all"]] {
        let (status, out, err) = solve(args);
        assert_eq!((status, out.as_str()), (1, "None\n"));
        assert!(err.contains("does not divide by 3"), "{err}");
    }
}

#[test]
fn advice_fits_the_question() {
    let advice = |args: &[&str]| solve(args).2.lines().nth(1).map(str::to_owned);
    let islet = advice(&["4 4 4 4 # 1", "2", "--sizes", "any", "--sums", "equal~"]).unwrap();
    assert!(islet.contains("--join-islands") && !islet.contains("--minimize"), "{islet}");
    assert!(advice(&["156790808", "3"]).unwrap().contains("--minimize sums"));
    assert_eq!(advice(&["9 1 1 1", "2", "--sizes", "any", "--sums", "equal+-1"]), None);
}

#[test]
fn lists_partitions_and_their_renamings() {
    assert_eq!(solve(&["156790809", "3", "--all"]), answered(ANSWER));
    for (args, expected) in [
        (&["156790809", "3", "--all", "--relabel"][..], 6),
        (&["1111", "2", "--all"], 2),
        (&["1111", "2", "--all", "--relabel"], 4),
        (&["1111", "4", "--all", "--relabel"], 24),
    ] {
        let (status, out, _) = solve(args);
        let blocks: Vec<&str> = out.trim_end().split("\n\n").collect();
        assert_eq!(
            (status, blocks.len(), BTreeSet::from_iter(&blocks).len()),
            (0, expected, expected),
            "{out}"
        );
        let search = Search::new(&args[0].parse().unwrap(), args[1].parse().unwrap());
        assert!(blocks.iter().all(|block| search.verify(&block.parse().unwrap()).is_ok()), "{out}");
    }
}

#[test]
fn islands_go_by_links_and_wrap() {
    assert_eq!(solve(&["1 1 # 1 1", "2", "--link", "0,0,0,4", "--count", "--join-islands"]), answered("1\n"));
    let args = ["1 1 # 1 1 1 # 1 1", "1", "--wrap", "horizontal", "--wall", "0,3,0,4", "--drop-islands"];
    assert_eq!(solve(&args), answered("1a 1a  #  #  #  #  # 1a 1a\n"));
}

#[test]
fn reads_a_file() {
    let path = env::temp_dir().join(format!("equipart-solve-{}.txt", process::id()));
    fs::write(&path, "1,5,6\n7,9,0\n8,0,9\n").unwrap();
    let result = solve(&[path.to_str().unwrap(), "3"]);
    fs::remove_file(&path).unwrap();
    assert_eq!(result, answered(ANSWER));
}

#[test]
fn reads_standard_input() {
    assert_eq!(
        input::read_grid(Path::new("-"), &Reader::new(), &b"1 2\n3 4\n"[..]),
        Ok("1234".parse::<Grid>().unwrap())
    );
}

#[test]
fn explains_bad_input() {
    for (args, words) in [
        (&["gird.txt", "3"][..], "there is no file `gird.txt`"),
        (&["10/3x3.csv", "3"], "there is no file"),
        (&["examples", "3"], "can't read `examples`"),
        (&["15679x809", "3"], "line 1, column 6"),
        (&["12345", "5"], "not a square"),
        (&["", "1"], "<MAP>"),
        (&["1111", "0"], "at least 1"),
        (&["1111"], "<K>"),
        (&["1111", "2", "--sizes", "even"], "expected `equal`"),
        (&["1111", "2", "--sums", "1:2:3"], "one entry for each group"),
        (&["1111", "2", "--pin", "0,1"], "a row, a column and a group"),
        (&["1111", "2", "--pin", "0,2,0"], "outside the 2×2 grid"),
        (&["1111", "2", "--relabel"], "--all"),
        (&["1111", "2", "--count", "--all"], "cannot be used with"),
        (&["1111", "2", "--count", "--relabel"], "cannot be used with"),
        (&["1111", "2", "--count", "--sample", "1"], "cannot be used with"),
        (&["1111", "2", "--sample", "1", "--compact"], "cannot be used with"),
        (&["1111", "2", "--sample", "many"], "--sample <N>"),
        (&["1111", "0", "--count"], "at least 1"),
        (&["1111", "2", "--time-limit=-1"], "number of seconds"),
        (&["1111", "2", "--time-limit", "NaN"], "number of seconds"),
    ] {
        let (status, out, err) = solve(args);
        assert_eq!((status, out.as_str()), (2, ""), "{args:?}");
        assert!(err.contains(words), "{args:?}: {err}");
    }
}

#[test]
fn help_is_an_answer() {
    let (status, out, _) = solve(&["--help"]);
    assert!(status == 0 && out.contains("Exit status"), "{out}");
}

#[test]
fn a_stop_is_not_none() {
    for mode in [&[][..], &["--count"], &["--sample", "1"]] {
        let (status, out, err) = solve(&[&["156790809", "3", "--time-limit", "0"], mode].concat());
        assert_eq!((status, out.as_str()), (3, ""), "{mode:?}");
        assert!(err.contains("time limit"), "{err}");
    }
}

#[test]
fn prints_the_count_alone() {
    assert_eq!(solve(&["156790809", "3", "--count"]), answered("1\n"));
    assert_eq!(solve(&[&"1".repeat(25), "5", "--count", "--threads", "2"]), answered("4006\n"));
    assert_eq!(solve(&["514/262", "2", "--count", "--sizes", "any", "--sums", "equal+-2"]), answered("4\n"));
}

#[test]
fn nothing_to_count_or_draw_is_no_partition() {
    for (mode, expected) in [("--count", "0\n"), ("--sample=3", "None\n"), ("--sample=0", "None\n")] {
        let (status, out, err) = solve(&["156790808", "3", mode]);
        assert_eq!((status, out.as_str()), (1, expected), "{mode}");
        assert!(err.contains("does not divide by 3"), "{err}");
    }
}

#[test]
fn prints_as_many_samples_as_asked() {
    assert_eq!(solve(&["156790809", "3", "--sample", "0"]), answered(""));
    assert_eq!(solve(&["156790809", "3", "--sample", "2"]), answered(&format!("{ANSWER}\n{ANSWER}")));
}

#[test]
fn samples_are_those_of_the_seed() {
    let ones = "1".repeat(25);
    let sampler = Search::new(&ones.parse().unwrap(), 5).seed(7).sampler().unwrap();
    let expected: Vec<String> = sampler.take(4).map(|partition| format!("{partition}\n")).collect();
    assert_eq!(solve(&[&ones, "5", "--sample", "4", "--seed", "7"]), answered(&expected.join("\n")));
}

#[test]
fn the_memory_limit_names_its_option() {
    for mode in ["--count", "--sample=1"] {
        let (status, out, err) = solve(&[&"1".repeat(64), "8", mode, "--memory-limit", "0"]);
        assert_eq!((status, out.as_str()), (3, ""), "{mode}");
        assert!(err.contains("--memory-limit") && !err.contains("Search::"), "{err}");
    }
}

#[test]
fn a_stuck_chain_is_a_stop() {
    // The two islands could swap their groups, which no step does, and there is no memory for exact draws.
    let question = ["1 1 1 # 1 1 1", "2", "--sizes=1..=3,2..=3", "--sums=any", "--chain=5"];
    assert_eq!(solve(&[&question[..], &["--weighting=weighted-trees"]].concat()).0, 0);
    let (status, _, err) = solve(&[&question[..], &["--memory-limit=0"]].concat());
    assert!(status == 3 && err.contains("stuck"), "{err}");
}

#[test]
fn the_time_limit_covers_draws() {
    assert_eq!(solve(&["1111", "2", "--sample", &usize::MAX.to_string(), "--time-limit", "0.05"]).0, 3);
}

#[test]
fn the_time_limit_covers_renamings() {
    assert_eq!(solve(&[&"1".repeat(25), "25", "--all", "--relabel", "--time-limit", "0.05"]).0, 3);
}

#[test]
fn a_closed_pipe_ends_an_endless_listing_quietly() {
    let (reader, mut writer) = io::pipe().unwrap();
    drop(reader);
    let mut err = Vec::new();
    let status = run(["solve", &"1".repeat(81), "9", "--all"], false, &mut writer, &mut err);
    assert_eq!((status, err), (0, Vec::new()));
}

#[test]
fn takes_rules_pins_and_diagonals() {
    let rules = ["1 1 1 / 1 1 9", "2", "--sizes", "any", "--sums", "9:5", "--pin", "1,2,0", "--compact"];
    assert_eq!(solve(&rules), answered("1b 1b 1b\n1b 1b 9a\n"));
    assert_eq!(solve(&["1234", "2"]).0, 1);
    assert_eq!(solve(&["1234", "2", "--diagonal", "--pin", "0,0,1"]), answered("1b 2a\n3a 4b\n"));
}

#[test]
fn tells_a_forgotten_default_from_a_rule_that_was_set() {
    assert!(solve(&["1112", "2", "--sizes", "any"]).2.contains("by default"));
    assert!(!solve(&["1112", "2", "--sums", "equal"]).2.contains("by default"));
}

#[test]
fn renames_only_groups_that_the_rules_do_not_tell_apart() {
    for (rules, expected) in [
        (&["--sizes", "1..=2", "--pin", "0,0,3"][..], 3 * 4 * 2),
        (&["--sizes", "1,1,2,1"], 4 * 6),
        (&["--sizes", "1:1:2:2~"], 4 * 2 * 6),
        (&["--sizes", "1,1,2,2+-1"], 4 * 24),
    ] {
        let args = [&["1 1 1 1 1", "4", "--sums", "any", "--all", "--relabel"], rules].concat();
        let (status, out, _) = solve(&args);
        let blocks: Vec<&str> = out.trim_end().split("\n\n").collect();
        let distinct = BTreeSet::from_iter(&blocks).len();
        assert_eq!((status, blocks.len(), distinct), (0, expected, expected), "{rules:?}");
        let options = Options::parse_from([&["solve"], &args[..]].concat());
        let search = options.search(&mut args[0].parse::<Grid>().unwrap()).unwrap();
        assert!(blocks.iter().all(|block| search.verify(&block.parse().unwrap()).is_ok()), "{out}");
    }
}

#[test]
fn reading_options_are_named_as_flags() {
    let fractions = "0.5 1.5 / 1.5 0.5";
    assert!(solve(&[fractions, "2"]).2.contains("--decimals 1"));
    assert_eq!(solve(&[fractions, "2", "--decimals", "1", "--count"]), answered("2\n"));
    let gaps = "1,,1\n1,1,1\n";
    assert!(solve(&[gaps, "1"]).2.contains("--blanks holes"));
    assert_eq!(solve(&[gaps, "1", "--blanks", "holes"]), answered("1a  # 1a\n1a 1a 1a\n"));
    assert_eq!(solve(&[gaps, "1", "--blanks", "zeros"]), answered("1a 0a 1a\n1a 1a 1a\n"));
}

#[test]
fn islands_can_be_dropped() {
    assert_eq!(solve(&["1 1 # 1", "1"]).0, 1);
    assert_eq!(solve(&["1 1 # 1", "1", "--drop-islands"]), answered("1a 1a  #  #\n"));
}

#[test]
fn a_picture_is_written_beside_the_answer() {
    let path = env::temp_dir().join(format!("equipart-solve-{}.svg", process::id()));
    assert_eq!(solve(&["156790809", "3", "--svg", path.to_str().unwrap()]), answered(ANSWER));
    assert_eq!(fs::read_to_string(&path).unwrap(), ANSWER.parse::<Partition>().unwrap().to_svg());
    fs::remove_file(&path).unwrap();
    let (status, out, err) = solve(&["156790809", "3", "--svg", path.join("a.svg").to_str().unwrap()]);
    assert!(status == 2 && out == ANSWER && err.contains("can't write"), "{err}");
}

#[test]
fn a_terminal_gets_the_same_text_with_a_colour_for_each_group() {
    let mut out = Vec::new();
    assert_eq!(run(["solve", "156790809", "3"], true, &mut out, &mut Vec::new()), 0);
    let out = String::from_utf8(out).unwrap();
    let cells = out.split("\x1b[").filter_map(|part| part.split_once('m')).filter(|cell| cell.0 != "0");
    let (styles, words): (Vec<_>, Vec<_>) = cells.map(|(style, word)| (style, word.trim())).unzip();
    assert_eq!(words, ANSWER.split_whitespace().collect::<Vec<_>>());
    let pairs: BTreeSet<_> = styles.iter().zip(&words).map(|(style, word)| (style, &word[1..])).collect();
    assert_eq!((pairs.len(), BTreeSet::from_iter(&styles).len()), (3, 3));
}

#[test]
fn labels_are_written_as_csv() {
    let path = env::temp_dir().join(format!("equipart-solve-{}-labels.csv", process::id()));
    assert_eq!(solve(&["11#/#11", "2", "--labels", path.to_str().unwrap()]).0, 0);
    assert_eq!(fs::read_to_string(&path).unwrap(), "0,0,#\n#,1,1\n");
    fs::remove_file(&path).unwrap();
}

#[test]
fn labels_read_back_with_verify_and_start() {
    let path = env::temp_dir().join(format!("equipart-labels-{}.csv", process::id()));
    let file = path.to_str().unwrap();
    let long = "1/".repeat(12);
    for (grid, k) in [
        ("7", "1"),
        ("1 1 1 / 1 1 1", "6"),
        ("1 1 1", "3"),
        ("# 1 1 / # # # / # 1 1", "2"),
        (&long, "12"),
        ("#/1/1/#", "2"),
    ] {
        let written = solve(&[grid, k, "--labels", file]);
        assert_eq!(solve(&[grid, k, "--verify", file]), written, "{grid}");
        assert_eq!(solve(&[grid, k, "--start", file]), written, "{grid}");
    }
    fs::write(&path, "0,1,0\n").unwrap();
    let (status, out, _) = solve(&["1 1 1", "2", "--verify", file]);
    assert!(
        status == 1 && out.starts_with("group 0 (`a`) is in 2 pieces") && out.lines().count() == 5,
        "{out}"
    );
    assert_eq!(solve(&["1 1", "2", "--verify", file]).0, 2);

    fs::write(&path, "\u{feff}0,0,1\r\n\r\n").unwrap();
    let pinned = solve(&["3 3", "2", "--pins", file, "--summary"]);
    assert_eq!(
        pinned,
        (0, "3b 3a\n".to_owned(), "group 0: size 1, sum 3\ngroup 1: size 1, sum 3\nborder 1\n".to_owned())
    );
    fs::remove_file(&path).unwrap();
}

#[test]
fn points_to_minimize_which_reports_value_and_bound() {
    assert!(solve(&["817291638", "3"]).2.contains("`--minimize sums`"));
    let (status, _, err) = solve(&["817291638", "3", "--minimize", "sums"]);
    assert_eq!((status, err.as_str()), (0, "value=2 bound=2\n"));
}

#[test]
fn graphs_go_in_and_out_by_name() {
    let folder = env::temp_dir().join(format!("equipart-graphs-{}", process::id()));
    fs::create_dir_all(&folder).unwrap();
    let file = |name: &str, text: &str| {
        fs::write(folder.join(name), text).unwrap();
        folder.join(name).to_str().unwrap().to_owned()
    };
    let ring = file("ring.graph", "% a ring\n4 4 1\n2 9 4 1\n1 9 3 1\n2 1 4 9\n3 9 1 1\n");
    let (status, out, err) = solve(&[&ring, "2", "--minimize", "border", "--pin", "1,1"]);
    assert_eq!((status, out.as_str(), err.as_str()), (0, "1\n1\n0\n0\n", "value=2 bound=2\n"));
    assert_eq!(solve(&[&ring, "2", "--apart", "1,2", "--all"]), answered("0\n1\n1\n0\n"));
    assert_eq!(solve(&[&ring, "2", "--start", &file("start", "1\n0\n0\n1\n")]), answered("1\n0\n0\n1\n"));
    assert!(solve(&[&ring, "2", "--pin", "0,1"]).2.contains("no node is named `0`"));
    assert!(solve(&[&ring, "2", "--diagonal"]).2.contains("is for grids"));

    let path = file("path.csv", "Source,Target\n1,2\n2,3\n3,4\n");
    assert_eq!(solve(&[&path, "2"]), answered("node,group\n1,0\n2,0\n3,1\n4,1\n"));

    let edges = file("edges.csv", "from,to\n\"Ash, East\",007\n007,7\n");
    let nodes = file("nodes.csv", "id,people,x,y\n\"Ash, East\",1,0,0\n007,2,1,0\n7,2,2,0\nisle,1,3,0\n");
    let towns = |more: &[&str]| {
        solve(&[&[&edges, "2", "--format", "edges", "--nodes", &nodes, "--value", "people"], more].concat())
    };
    assert!(towns(&[]).2.contains("node `isle`"));
    assert_eq!(towns(&["--join-islands", "--count"]), answered("1\n"));
    let located = file("located.csv", "id,LON10,LAT10\n\"Ash, East\",0,0\n007,1,0\n7,2,0\nisle,3,0\n");
    let (status, _, err) = solve(&[&edges, "2", "--nodes", &located, "--sums", "any", "--join-islands"]);
    assert!(status == 2 && err.contains("--position LON10 LAT10"), "{err}");
    let metis = file("island.graph", "4 2\n2\n1 3\n2\n\n");
    assert_eq!(solve(&[&metis, "2", "--join-islands"]), answered("0\n0\n1\n1\n"));
    let plan = "node,group\n\"Ash, East\",1\n007,1\n7,0\nisle,0\n";
    let pins = file("pins.csv", "node,group\n007,1\n");
    let links = file("links.csv", "isle,7\n");
    assert_eq!(towns(&["--join-islands", "--position", "x", "y", "--pins", &pins]), answered(plan));
    assert_eq!(
        towns(&["--links", &links, "--pin", "Ash, East,1", "--together", "Ash, East,007"]),
        answered(plan)
    );
    let (status, out, _) = towns(&["--verify", &file("plan.csv", plan)]);
    assert!(status == 1 && out.contains("at node `7`; at node `isle`"), "{out}");
    fs::remove_dir_all(folder).unwrap();
}
