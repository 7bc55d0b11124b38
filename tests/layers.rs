//! Imports under `src` point one way: from a later layer to an earlier one, and never round a cycle of files.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// Lowest first. A module belongs to the first entry that it lies within.
const LAYERS: &[&str] = &[
    "error",
    "runtime",
    "rows",
    "text",
    "input",
    "count",
    "grid::cell",
    "connectivity",
    "grid",
    "grouping",
    "tictactoe",
    "graph",
    "partition::graph",
    "partition::rules",
    "partition::result",
    "partition::model",
    "partition::bounds",
    "partition::exact",
    "partition::local",
    "partition::count",
    "partition::chain",
    "partition::portfolio",
    "partition::ops",
    "partition::search",
    "partition",
    "render",
    "serde",
];

/// The public `Error` has a variant for every layer's faults, so it alone may import from anywhere.
const EXEMPT: &str = "error";

/// Each module's code, without comments or tests. The crate root is the empty path.
struct Sources(BTreeMap<String, String>);

impl Sources {
    fn read(&mut self, folder: &Path, module: &str) {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            match path.file_stem().unwrap().to_str().unwrap() {
                "tests" => {}
                name if path.is_dir() => self.read(&path, &join(module, name)),
                "mod" | "lib" => self.add(module, &fs::read_to_string(&path).unwrap()),
                name => self.add(&join(module, name), &fs::read_to_string(&path).unwrap()),
            }
        }
    }

    fn add(&mut self, module: &str, text: &str) {
        let lines = text.lines().take_while(|&line| line != "mod tests {");
        let code: Vec<&str> = lines.filter_map(|line| line.split("//").next()).collect();
        self.0.insert(module.to_owned(), code.join("\n"));
    }

    /// The module that defines what `path` means in `module`, if it is in this crate.
    fn resolve(&self, module: &str, path: &str) -> Option<String> {
        let (first, rest) = path.split_once("::").unwrap_or((path, "self"));
        match first {
            "self" => Some(module.to_owned()),
            "crate" => self.resolve("", rest),
            "super" => self.resolve(module.rsplit_once("::").map_or("", |parts| parts.0), rest),
            _ if self.0.contains_key(&join(module, first)) => self.resolve(&join(module, first), rest),
            _ => match uses(&self.0[module])
                .into_iter()
                .find(|used| last_name(&used.0) == first && used.0 != first)
            {
                Some((source, _)) => self.resolve(module, &source),
                None => Some(module.to_owned()),
            },
        }
    }

    /// The modules that `module` takes something from. A name that it only passes on does not count.
    fn imports(&self, module: &str) -> Vec<String> {
        let code = &self.0[module];
        let words = || code.split(|symbol: char| !symbol.is_alphanumeric() && !"_:".contains(symbol));
        let is_used = |name| {
            words().filter(|word| word.split("::").next() == Some(name) || last_name(word) == name).count()
                > 1
        };
        let all = uses(code);
        let used = all
            .iter()
            .filter(|(path, is_public)| !is_public || is_used(last_name(path)))
            .map(|used| used.0.as_str());
        let inline = words().filter(|word| {
            word.contains("::") && !word.ends_with("::") && !all.iter().any(|used| used.0 == *word)
        });
        let is_ours = |path: &&str| {
            let first = path.split("::").next().unwrap();
            ["crate", "super"].contains(&first) || self.0.contains_key(&join(module, first))
        };
        let targets = used.chain(inline).filter(is_ours).filter_map(|path| self.resolve(module, path));
        targets.filter(|target| target != module && module != EXEMPT).collect()
    }

    fn faults(&self) -> Vec<String> {
        let mut imports: BTreeMap<_, _> =
            self.0.keys().map(|module| (module.clone(), self.imports(module))).collect();
        let mut faults = Vec::new();
        for (module, targets) in &imports {
            let upward = targets.iter().filter(|target| layer(target) > layer(module));
            faults.extend(upward.map(|target| format!("{module} imports upwards from {target}")));
        }
        // What is left after taking off modules that import nothing, or that nothing imports, is cyclic.
        while let Some(end) = imports.keys().find(|&module| {
            imports[module].iter().all(|target| !imports.contains_key(target))
                || imports.values().all(|targets| !targets.contains(module))
        }) {
            imports.remove(&end.clone());
        }
        faults.extend(imports.keys().map(|module| format!("{module} is on a cycle")));
        faults
    }
}

fn join(module: &str, name: &str) -> String {
    if module.is_empty() { name.to_owned() } else { format!("{module}::{name}") }
}

fn last_name(path: &str) -> &str {
    path.rsplit("::").next().unwrap()
}

fn layer(module: &str) -> usize {
    let is_within = |layer: &&str| module == *layer || module.starts_with(&format!("{layer}::"));
    let known = LAYERS
        .iter()
        .position(is_within)
        .filter(|&index| LAYERS[index] != "partition" || module == "partition");
    known.or(module.is_empty().then_some(LAYERS.len())).unwrap_or_else(|| panic!("{module} is in no layer"))
}

/// Each imported path, and whether it is exported again. rustfmt has laid the statements out.
fn uses(code: &str) -> Vec<(String, bool)> {
    let mut paths = Vec::new();
    for statement in code.split(';') {
        let Some((before, tree)) = statement.rsplit_once("use ") else { continue };
        let visibility = before.lines().last().filter(|_| !before.ends_with('\n')).unwrap_or("").trim();
        if visibility.is_empty() || visibility.starts_with("pub") {
            let (prefix, names) = tree.split_once('{').unwrap_or(("", tree));
            let names = names.split([',', '}']).map(str::trim).filter(|name| !name.is_empty());
            paths.extend(names.map(|name| (format!("{prefix}{name}"), !visibility.is_empty())));
        }
    }
    paths
}

#[test]
fn imports_point_one_way() {
    let mut sources = Sources(BTreeMap::new());
    sources.read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), "");
    assert!(
        sources.imports("partition::model::problem").contains(&"partition::graph::cell_graph".to_owned())
    );
    assert_eq!(sources.faults(), [""; 0]);
}

#[test]
fn a_cycle_and_an_upward_import_are_found() {
    let mut sources = Sources(BTreeMap::new());
    sources.add("", "pub use render::Picture;");
    sources.add("render", "pub struct Picture;");
    sources.add("text", "use crate::{Picture};");
    sources.add("grid", "use rows::Row;\npub struct Grid(Row);");
    sources.add("grid::rows", "pub struct Row(Box<super::Grid>);");
    let expected = ["text imports upwards from render", "grid is on a cycle", "grid::rows is on a cycle"];
    assert_eq!(sources.faults(), expected);
}
