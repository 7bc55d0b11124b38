//! The files of pins, links and labels, as people save them.

use std::sync::atomic::{AtomicU32, Ordering};
use std::{env, fs, process};

use super::run;

/// The exit status, standard output and standard error, where the argument `?` is a file that holds `bytes`.
fn solve(args: &[&str], bytes: impl AsRef<[u8]>) -> (u8, String, String) {
    static FILES: AtomicU32 = AtomicU32::new(0);
    let name = format!("equipart-side-{}-{}.csv", process::id(), FILES.fetch_add(1, Ordering::Relaxed));
    let path = env::temp_dir().join(name);
    fs::write(&path, bytes).unwrap();
    let mut out = Vec::new();
    let mut err = Vec::new();
    let args = args.iter().map(|&arg| if arg == "?" { path.to_str().unwrap() } else { arg });
    let status = run(["solve"].into_iter().chain(args), false, &mut out, &mut err);
    fs::remove_file(path).unwrap();
    (status, String::from_utf8(out).unwrap(), String::from_utf8(err).unwrap())
}

/// `lines` under `header`, in each way of saving them that must make no difference.
fn saved(header: &str, lines: &str) -> Vec<Vec<u8>> {
    let each = |spell: fn(&str) -> String| {
        let lines = lines.lines().map(|line| line.split(',').map(spell).collect::<Vec<_>>().join(",") + "\n");
        lines.collect::<String>()
    };
    let mut files = vec![each(|field| format!("\"{field}\"")), each(|field| format!("{field}.0"))];
    for above in
        [String::new(), format!("{header}\n"), "# saved today\n".to_owned(), format!("Plan\n{header}\n")]
    {
        for separator in [",", ";", "\t", " "] {
            files.push(format!("{above}{lines}").replace(',', separator).replace('\n', "\r\n"));
        }
    }
    let wide = format!("\u{feff}{header}\n{lines}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    files.into_iter().map(String::into_bytes).chain([wide]).collect()
}

const PINS: [&str; 4] = ["1 1 1 / 1 1 1", "3", "--pins", "?"];

#[test]
fn pins() {
    for file in saved("row,col,group", "0,1,2\n1,0,1\n1,1,2") {
        let (status, out, err) = solve(&PINS, &file);
        assert_eq!(
            (status, &*out),
            (0, "1b 1c 1a\n1b 1c 1a\n"),
            "{err} {:?}",
            String::from_utf8_lossy(&file)
        );
    }
    for empty in ["", "# no pins yet\n"] {
        assert_eq!(solve(&["1 1", "1", "--pins", "?"], empty).0, 0);
    }
}

#[test]
fn links() {
    for file in saved("from_row,from_col,to_row,to_col", "0,0,0,2\n0,4,0,6") {
        let (status, out, err) = solve(&["1 # 1 # 1 # 1", "2", "--count", "--links", "?"], &file);
        assert_eq!((status, &*out), (0, "1\n"), "{err} {:?}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn labels() {
    let pandas = b",0,1,2\n0,0,1,2\n1,0,1,2\n".to_vec();
    for file in saved("a,b,c", "0,1,2\n0,1,2").into_iter().chain([pandas]) {
        let (status, _, err) = solve(&["1 1 1 / 1 1 1", "3", "--verify", "?"], &file);
        assert_eq!(status, 0, "{err} {:?}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn a_faulty_pin_is_refused_without_advice_that_is_for_grids() {
    for (file, words) in [
        ("0,,1,2", "line 1, column 3: `0,,1,2` has a blank cell"),
        ("0,0,0\n0,,1,2", "line 2, column 3: `0,,1,2` has a blank cell"),
        ("0,x,2\n0,0,0", "line 1, column 3"),
        ("row,col,group\n0,0,0\n0,1.5,1", "line 3, column 3: `1.5` is not a whole number"),
        ("0,0,0,1", "`row,col,group`"),
        ("0,0,#", "`row,col,group`"),
        ("x,y,group\n1,0,0", "another order"),
        ("lon,lat,group\n1,0,0", "another order"),
        ("group,row,col\n1,0,0", "another order"),
    ] {
        let (status, _, err) = solve(&PINS, file);
        assert!(status == 2 && err.contains(words) && !err.contains("--"), "{file:?} gave {err}");
    }
    assert_eq!(solve(&["1 1 1", "3", "--pin", "0,,1,2", "--pins", "?"], "").0, 2);
}

#[test]
fn the_flag_that_a_refusal_names_reads_the_file() {
    let table = "a,b\n4,7\n2,9\n6,16";
    let (status, _, err) = solve(&["?", "1"], table);
    assert!(status == 2 && err.contains("`--keep-totals`"), "{err}");
    assert_eq!(solve(&["?", "1", "--keep-totals"], table).0, 0);
}
