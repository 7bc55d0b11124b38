//! How much more work a question takes in one form than in another.
//!
//! Work is found by raising a limit fourfold at a time, from about a millisecond. A form with a looser rule is compared with the
//! plain one, and every other with the quickest of those that ask the same.

#[path = "restated/forms.rs"]
mod forms;
#[path = "restated/laws.rs"]
mod laws;
#[path = "ladder/random.rs"]
#[allow(dead_code, reason = "shared with the other benchmarks")]
mod random;

use std::collections::BTreeMap;

use clap::Parser;
use equipart::Error;
use forms::{FORMS, Form, Question};
use random::Random;

const LEAST_WORK: u64 = 1 << 20;

/// A question is left out as hard if its plain form takes more than this many raises.
const HARD_FROM: u32 = 2;

/// A form that takes this many raises more than another is a stall, and is not followed further.
const STALL_FROM: u32 = 4;

/// Asks planted questions in each form, and prints how often each ratio of work came up.
#[derive(Parser)]
struct Options {
    /// Any text; it decides the questions
    #[arg(long, default_value = "1")]
    seed: String,
    #[arg(long, default_value_t = 10_000)]
    questions: usize,
    /// The most nodes along a side of a map
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u16).range(5..))]
    side: u16,
    /// Hold three laws on large maps with several uneven quantities instead
    #[arg(long)]
    laws: bool,
    /// Passed by `cargo bench`
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

fn main() -> Result<(), Error> {
    let options = Options::parse();
    if options.laws {
        return laws::run(options.questions, &options.seed);
    }
    let mut counts = BTreeMap::new();
    let mut hard = 0;
    for number in 0..options.questions {
        let question =
            Question::draw(&mut Random::new(&format!("{number} {}", options.seed)), options.side.into());
        let Some(raises) = raises(&question)? else {
            hard += 1;
            continue;
        };
        let least =
            raises.iter().filter(|entry| *entry.0 < Form::Wider).map(|entry| *entry.1).min().unwrap_or(0);
        for (&form, own) in &raises {
            let more = own
                .saturating_sub(if form < Form::Wider { least } else { raises[&Form::Plain] })
                .min(STALL_FROM);
            counts.entry(form).or_insert([0; STALL_FROM as usize + 1])[more as usize] += 1;
            if more == STALL_FROM {
                let Question { shape, side, slack, is_even, ref sums, .. } = question;
                println!(
                    "{number}: {form:?} stalls on {shape:?} {side}×{side} into {}, slack {slack}‰, even: {is_even}",
                    sums.len()
                );
            }
        }
    }
    println!(
        "{hard} of {} questions are hard in the plain form\nform\t1×\t4×\t16×\t64×\tmore",
        options.questions
    );
    for (form, counts) in counts {
        println!("{form:?}\t{}", counts.map(|count| count.to_string()).join("\t"));
    }
    Ok(())
}

/// By form: how often the limit had to be raised. Gives `None` for a hard question.
fn raises(question: &Question) -> Result<Option<BTreeMap<Form, u32>>, Error> {
    let mut all = BTreeMap::new();
    for form in FORMS {
        let mut raises = 0;
        let most = all.get(&Form::Plain).map_or(HARD_FROM + 1, |plain| plain + STALL_FROM);
        let mut is_answered = None;
        while raises < most {
            is_answered = question.is_answered(form, LEAST_WORK << (2 * raises))?;
            if is_answered != Some(false) {
                break;
            }
            raises += 1;
        }
        match is_answered {
            Some(false) if form == Form::Plain => return Ok(None),
            Some(_) => _ = all.insert(form, raises),
            None => {}
        }
    }
    Ok(Some(all))
}
