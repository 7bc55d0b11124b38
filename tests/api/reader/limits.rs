//! Input that is empty, endless or broken.

use std::io::{self, Read};

use equipart::Error;
use equipart::grid::Reader;

use super::reads;

/// Fails the read that gets as far as it.
struct Broken;

impl Read for Broken {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::ErrorKind::BrokenPipe.into())
    }
}

#[test]
fn nothing_is_no_grid() {
    for file in ["", "\u{feff}", " \n\n", ",,\n,,\n"] {
        assert_eq!(Reader::new().read(file.as_bytes()), Err(Error::EmptyGrid), "{file:?}");
    }
}

#[test]
fn a_failed_read_is_not_a_short_file() {
    let error = Reader::new().read("1 2\n".as_bytes().chain(Broken)).unwrap_err();
    assert!(matches!(error, Error::Io { kind: io::ErrorKind::BrokenPipe, .. }));
}

#[test]
fn a_header_that_claims_too_much_is_refused_at_once() {
    for header in ["ncols 5000\nnrows 5000\n", "type octile\nheight 99999999999999999999999\nwidth 2\nmap\n"]
    {
        let file = header.as_bytes().chain(io::repeat(b' ').take(10_000)).chain(Broken);
        assert_eq!(Reader::new().read(file), Err(Error::TooManyCells));
    }
}

#[test]
fn an_endless_stream_is_not_read_to_its_end() {
    let endless = |byte| Reader::new().read(io::repeat(byte).take(40 << 20).chain(Broken));
    assert_eq!(endless(b'1'), Err(Error::TooManyCells));
    assert!(matches!(endless(0), Err(Error::Text { line: 1, column: 1, .. })));
}

#[test]
fn a_long_file_is_not_judged_by_its_start() {
    // Some of these lengths put the end of the first look inside a character or a number.
    for padding in 0..8 {
        let file = format!("Title{}\n{}", "e".repeat(padding), "1\u{a0}000;25\n".repeat(600));
        reads(&Reader::new(), file, &"1000 25\n".repeat(600));
    }
}
