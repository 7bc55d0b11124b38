//! Files on the command line: how a format is told, and pins, links and labels as people save them.

use std::sync::atomic::{AtomicU32, Ordering};
use std::{env, fs, process};

use super::run;

fn solve(args: &str, files: &[(&str, &str)]) -> (u8, String, String) {
    let files: Vec<_> = files.iter().map(|(name, text)| (*name, text.as_bytes())).collect();
    with_files(&args.split(' ').collect::<Vec<_>>(), &files)
}

/// Runs the program with one file that holds `bytes`, for which the argument `?` stands.
fn with_file(args: &[&str], bytes: impl AsRef<[u8]>) -> (u8, String, String) {
    let args: Vec<_> = args.iter().map(|&arg| if arg == "?" { "side.csv" } else { arg }).collect();
    with_files(&args, &[("side.csv", bytes.as_ref())])
}

/// The exit status, standard output and standard error. An argument that names one of `files` is that file.
fn with_files(args: &[&str], files: &[(&str, &[u8])]) -> (u8, String, String) {
    static FOLDERS: AtomicU32 = AtomicU32::new(0);
    let name = format!("equipart-files-{}-{}", process::id(), FOLDERS.fetch_add(1, Ordering::Relaxed));
    let folder = env::temp_dir().join(name);
    fs::create_dir_all(&folder).unwrap();
    for (name, bytes) in files {
        fs::write(folder.join(name), bytes).unwrap();
    }
    let is_file = |arg| files.iter().any(|(name, _)| *name == arg);
    let args = args.iter().map(|&arg| if is_file(arg) { folder.join(arg) } else { arg.into() });
    let mut out = Vec::new();
    let mut err = Vec::new();
    let status = run(["solve".into()].into_iter().chain(args), false, &mut out, &mut err);
    fs::remove_dir_all(folder).unwrap();
    (status, String::from_utf8(out).unwrap(), String::from_utf8(err).unwrap())
}

#[track_caller]
fn answer(args: &str, files: &[(&str, &str)]) -> String {
    let (status, out, err) = solve(args, files);
    assert_eq!(status, 0, "{files:?}: {err}");
    out
}

#[track_caller]
fn refusal(args: &str, files: &[(&str, &str)]) -> String {
    let (status, out, err) = solve(args, files);
    assert_eq!(status, 2, "{files:?}: {out}");
    err
}

const PATH: (&str, &str) = ("path.el", "0 1\n1 2\n2 3");
const ONE_GROUP: &str = "node,group\n0,0\n3,0\n1,0\n";

#[test]
fn a_name_or_a_flag_shows_an_edge_list() {
    for name in ["x.edgelist", "x.EDGES", "x.el", "edges.csv", "road_edges.txt", "x.edgelist.txt"] {
        assert_eq!(answer(&format!("{name} 1"), &[(name, "0 3\n3 1")]), ONE_GROUP);
    }
    for flag in ["--add-parallel", "--id x", "--edge-weight weight"] {
        assert_eq!(answer(&format!("x.csv 1 {flag}"), &[("x.csv", "0 3 5\n3 1 5")]), ONE_GROUP);
    }
    assert_eq!(answer("x.csv 1 --ends a b", &[("x.csv", "a,b\n0,3\n3,1")]), ONE_GROUP);
    assert!(refusal("1111 1 --add-parallel", &[]).contains("is for graphs"));
    assert!(refusal("x.graph 1 --ends a b", &[("x.graph", "1 0\n\n")]).contains("is for edge lists"));
}

#[test]
fn a_header_shows_an_edge_list() {
    let licence = format!("{}source,target\n0,3\n3,1", "# a long licence\n".repeat(200));
    for text in [
        "# roads\nsource,target\n0,3\n3,1",
        "Roads\n\nTO FROM\n3 0\n1 3",
        "#,source,target\n1,0,3\n2,3,1",
        "# FromNodeId\tToNodeId\n0\t3\n3\t1",
        "focal,neighbor,weight\n0,3,1.0\n3,1,1.0",
        &licence,
    ] {
        assert_eq!(answer("x.csv 1", &[("x.csv", text)]), ONE_GROUP);
    }
}

#[test]
fn the_flag_that_a_refusal_names_reads_the_edge_list() {
    for (text, named, flags) in [
        ("u,v\n0,3\n3,1", "--header yes", "--header yes"),
        ("id_from,id_to\n0,3\n3,1", "--header yes", "--header yes"),
        ("'source','target'\n0,3\n3,1", "--header yes", "--header yes"),
        (",focal,neighbor,weight\n0,0,3,1.0\n1,3,1,1.0", "--ends A B", "--ends focal neighbor"),
        ("OBJECTID,src_ZONE,nbr_ZONE,LENGTH\n1,0,3,9\n2,3,1,9", "--ends A B", "--ends src_ZONE nbr_ZONE"),
        ("Roads, 2024\nsource,target\n0,3\n3,1", "--ends A B", "--ends source target"),
        ("from,to,weight\n0,3,1800\n3,0,900\n3,1,5", "--add-parallel", "--add-parallel"),
    ] {
        let files = [("x.csv", text)];
        let err = refusal("x.csv 1", &files);
        assert!(err.contains(named) && err.contains("--format grid"), "{err}");
        assert_eq!(answer(&format!("x.csv 1 {flags}"), &files), ONE_GROUP);
    }
    let files = [PATH, ("nodes.csv", "FID,GEOID,n\n3,0,3\n2,1,1\n1,2,1\n0,3,1")];
    let args = "path.el 2 --nodes nodes.csv --value n --sizes any";
    assert!(refusal(args, &files).contains("--id NAME"));
    assert_eq!(answer(&format!("{args} --id geoid"), &files), "node,group\n0,0\n1,1\n2,1\n3,1\n");
}

#[test]
fn a_grid_stays_a_grid() {
    for text in ["Rain from May to June\n4 7\n2 9", "# from May to June\n4 7\n2 9", "a,b\n4,7\n2,9"] {
        assert_eq!(answer("hedges.csv 1", &[("hedges.csv", text)]), "4a 7a\n2a 9a\n");
    }
    assert_eq!(answer("edges.csv 1 --format grid", &[("edges.csv", "u,v\n4,7\n2,9")]), "4a 7a\n2a 9a\n");
}

#[test]
fn pins_are_read_by_name() {
    for pins in [
        "node,group\n3,0\n0,1",
        "group,node\n0,3\n1,0",
        "index,node,group\n0,3,0\n1,0,1",
        "NODE,GROUP\n3,0\n0,1",
        ",GROUP,Node\n0,0,3\n1,1,0",
        "#,node,group\n1,3,0\n2,0,1",
        "id,node,group\n0,3,0\n1,0,1",
        "Pins, 2024\ngroup,node\n0,3\n1,0",
        "# group node\n0 3\n1 0",
        "group,tract\n0,3\n1,0",
    ] {
        let plan = answer("path.el 2 --pins pins.csv", &[PATH, ("pins.csv", pins)]);
        assert_eq!(plan, "node,group\n0,1\n1,1\n2,0\n3,0\n", "{pins}");
    }
    for pins in ["3,0\n0,1", "index,tract,group\n0,3,0\n1,0,1"] {
        let err = refusal("path.el 2 --pins pins.csv", &[PATH, ("pins.csv", pins)]);
        assert!(err.contains("`node,group`") && !err.contains("--"), "{err}");
    }
}

#[test]
fn links_need_not_touch_each_other() {
    let islands = ("x.el", "a b\nb b\nb c\nd d\ne e");
    for links in ["a,d\nc,e", ",To,From,weight\n0,a,d,x\n1,c,e,"] {
        answer("x.el 1 --links links.csv", &[islands, ("links.csv", links)]);
    }
}

#[test]
fn a_plan_may_count_its_groups_from_1() {
    for flag in ["--verify", "--start"] {
        let files = [PATH, ("plan.csv", "node,group\n0,2\n1,2\n2,1\n3,1")];
        assert_eq!(answer(&format!("path.el 2 {flag} plan.csv"), &files), "node,group\n0,1\n1,1\n2,0\n3,0\n");
        assert_eq!(answer(&format!("1111 2 {flag} plan.csv"), &[("plan.csv", "2,2\n1,1")]), "1b 1b\n1a 1a\n");
    }
    assert!(solve("1111 2 --verify plan.csv", &[("plan.csv", "3,3\n1,1")]).1.contains("group 2"));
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
        let (status, out, err) = with_file(&PINS, &file);
        assert_eq!(
            (status, &*out),
            (0, "1b 1c 1a\n1b 1c 1a\n"),
            "{err} {:?}",
            String::from_utf8_lossy(&file)
        );
    }
    for empty in ["", "# no pins yet\n"] {
        assert_eq!(with_file(&["1 1", "1", "--pins", "?"], empty).0, 0);
    }
}

#[test]
fn links() {
    for file in saved("from_row,from_col,to_row,to_col", "0,0,0,2\n0,4,0,6") {
        let (status, out, err) = with_file(&["1 # 1 # 1 # 1", "2", "--count", "--links", "?"], &file);
        assert_eq!((status, &*out), (0, "1\n"), "{err} {:?}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn labels() {
    let pandas = b",0,1,2\n0,0,1,2\n1,0,1,2\n".to_vec();
    for file in saved("a,b,c", "0,1,2\n0,1,2").into_iter().chain([pandas]) {
        let (status, _, err) = with_file(&["1 1 1 / 1 1 1", "3", "--verify", "?"], &file);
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
        let (status, _, err) = with_file(&PINS, file);
        assert!(status == 2 && err.contains(words) && !err.contains("--"), "{file:?} gave {err}");
    }
    assert_eq!(with_file(&["1 1 1", "3", "--pin", "0,,1,2", "--pins", "?"], "").0, 2);
}

#[test]
fn the_flag_that_a_refusal_names_reads_the_file() {
    let table = "a,b\n4,7\n2,9\n6,16";
    let (status, _, err) = with_file(&["?", "1"], table);
    assert!(status == 2 && err.contains("`--keep-totals`"), "{err}");
    assert_eq!(with_file(&["?", "1", "--keep-totals"], table).0, 0);
}

#[test]
fn the_name_of_a_file_is_not_taken_for_advice() {
    let err = refusal("1111 2 --pins x/long(true)", &[]);
    assert!(err.contains("long(true)") && !err.contains("--long"), "{err}");
}
