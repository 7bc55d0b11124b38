//! Graphs on the command line: how their format is told, and their files of pins, links and labels.

use std::sync::atomic::{AtomicU32, Ordering};
use std::{env, fs, process};

use super::run;

/// The exit status, standard output and standard error. An argument that names one of `files` is that file.
fn solve(args: &str, files: &[(&str, &str)]) -> (u8, String, String) {
    static FOLDERS: AtomicU32 = AtomicU32::new(0);
    let name = format!("equipart-graph-{}-{}", process::id(), FOLDERS.fetch_add(1, Ordering::Relaxed));
    let folder = env::temp_dir().join(name);
    fs::create_dir_all(&folder).unwrap();
    for (name, text) in files {
        fs::write(folder.join(name), text).unwrap();
    }
    let is_file = |arg| files.iter().any(|(name, _)| *name == arg);
    let args = args.split(' ').map(|arg| if is_file(arg) { folder.join(arg) } else { arg.into() });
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
