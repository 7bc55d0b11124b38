//! Damage to text, and what every parser owes a reader whatever it is given.

use equipart::Error;

use crate::common::generate::Random;

/// Pieces that mean something to some parser, or that look as if they did.
#[rustfmt::skip]
const TOKENS: &[&str] = &[
    " ", "\t", "\n", "\r", "\r\n", "/", ",", ";", ":", "#", ".", "-", "+", "_", "~", "%", "\"", "[", "]",
    "0", "1", "9", "a", "z", "e", "O", "X", "+-", "±", "..=", "1.5", "1e3", "e-400", "e400", "nan", "inf",
    "4294967295", "4294967296", "18446744073709551615", "18446744073709551616", "zzzzzzzzzzzzzzzz",
    "\0", "\u{b}", "\u{85}", "\u{a0}", "\u{2028}", "\u{feff}", "é", "٣", "𝟙",
];

/// Makes up to `most` edits.
pub fn mutated(random: &mut Random, mut bytes: Vec<u8>, most: usize) -> Vec<u8> {
    for _ in 0..random.below(most + 1) {
        let start = random.below(bytes.len() + 1);
        let end = bytes.len().min(start + random.pick(&[0, 0, 1, 1, 1, 2, 7, 1000]));
        let patch = match random.below(6) {
            0 => Vec::new(),
            1 => vec![random.up_to(255) as u8],
            2 => bytes[start..end].repeat(2),
            _ => random.pick(TOKENS).into(),
        };
        bytes.splice(start..end, patch);
    }
    bytes
}

pub fn mutated_text(random: &mut Random, text: String) -> String {
    String::from_utf8_lossy(&mutated(random, text.into(), 3)).into_owned()
}

/// The lines as an editor numbers them.
pub fn lines(text: &str) -> Vec<String> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    text.replace("\r\n", "\n").split(['\n', '\r']).map(str::to_owned).collect()
}

/// The error is one short line, and names a character of the text or the place just past a line.
#[track_caller]
pub fn check_error(error: &Error, lines: &[String]) {
    match error {
        Error::Text { line, column, message, .. } => {
            let named = lines.get(line.wrapping_sub(1));
            assert!(named.is_some_and(|text| (1..=text.chars().count() + 1).contains(column)), "{error}");
            assert!(message.len() < 600 && !message.contains(char::is_control), "{error:?}");
        }
        Error::EmptyGrid => {}
        _ => panic!("{error:?} names no place"),
    }
}
