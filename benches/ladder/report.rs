//! The results, as Markdown tables and as tab-separated lines.

use itertools::Itertools;

use super::instance::{Answer, Instance, Measurement};

pub type Row<'a> = (&'a Instance, Measurement);

pub fn by_tier(rows: &[Row]) -> String {
    let mut lines = vec![
        "| tier    | grids | found | none | undecided | geometric mean | slowest decided |".to_owned(),
        "|---------|------:|------:|-----:|----------:|---------------:|-----------------|".to_owned(),
    ];
    for tier in rows.iter().map(|(instance, _)| &instance.tier).unique() {
        lines.push(summary(tier, &rows.iter().filter(|(instance, _)| instance.tier == *tier).collect_vec()));
    }
    lines.push(summary("all", &rows.iter().collect_vec()));

    let undecided = rows.iter().filter(|(_, measured)| measured.answer == Answer::Undecided);
    let names = undecided.map(|(instance, _)| &instance.name).join(", ");
    if !names.is_empty() {
        lines.push(format!("\nUndecided (the means include the time spent on them): {names}"));
    }
    lines.join("\n") + "\n"
}

fn summary(tier: &str, rows: &[&Row]) -> String {
    let grids = rows.len();
    let [found, none, undecided] = [Answer::Found, Answer::None, Answer::Undecided]
        .map(|answer| rows.iter().filter(|(_, measured)| measured.answer == answer).count());
    let log_sum: f64 = rows.iter().map(|(_, measured)| measured.seconds.ln()).sum();
    let mean = milliseconds((log_sum / grids as f64).exp());
    let slowest = rows
        .iter()
        .filter(|(_, measured)| measured.answer != Answer::Undecided)
        .max_by(|(_, one), (_, other)| one.seconds.total_cmp(&other.seconds))
        .map_or("-".to_owned(), |(instance, measured)| {
            format!("{} ({})", milliseconds(measured.seconds), instance.name)
        });
    format!("| {tier:7} | {grids:5} | {found:5} | {none:4} | {undecided:9} | {mean:>14} | {slowest} |")
}

pub fn by_grid(rows: &[Row]) -> String {
    let mut lines = vec![
        "| grid                 | outcome   |         time | peak memory |".to_owned(),
        "|----------------------|-----------|-------------:|------------:|".to_owned(),
    ];
    for (Instance { name, .. }, Measurement { answer, seconds, peak_kib }) in rows {
        let peak = peak_kib.map_or("-".to_owned(), |kib| format!("{:.1} MiB", kib as f64 / 1024.0));
        lines.push(format!("| {name:20} | {answer:9} | {:>12} | {peak:>11} |", milliseconds(*seconds)));
    }
    lines.join("\n") + "\n"
}

pub fn tsv(rows: &[Row]) -> String {
    let line = |(Instance { name, tier, .. }, Measurement { answer, seconds, .. }): &Row| {
        format!("{name}\t{tier}\t{answer}\t{seconds:.9}\n")
    };
    rows.iter().map(line).join("")
}

pub fn milliseconds(seconds: f64) -> String {
    format!("{:.3} ms", seconds * 1000.0)
}
