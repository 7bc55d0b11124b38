//! Input that is empty, endless or broken.

use std::io::{self, Read};

use equipart::Error;
use equipart::grid::Reader;

use super::{reads, refuses};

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
        let file = header.as_bytes().chain(io::repeat(b'\n').take(4 << 20)).chain(Broken);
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
    // Some of these lengths put the end of a read inside a character, a number or a line ending.
    for padding in 0..12 {
        let file = format!("Title{}\n{}", "e".repeat(padding), "1\u{a0}000;25\r\n".repeat(1000));
        reads(&Reader::new(), file, &"1000 25\n".repeat(1000));
    }
    let rows = "\"1\";4000000\r\n".repeat(300_000);
    refuses(&Reader::new(), &format!("\"two\nlines\";b\n{rows}1;x"), (300_003, 3), "`x`");
}

/// `text`, over and over.
struct Cycle<'a> {
    text: &'a [u8],
    at: usize,
}

impl Read for Cycle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = (&self.text[self.at..]).read(buffer)?;
        self.at = (self.at + count) % self.text.len();
        Ok(count)
    }
}

#[test]
fn a_table_past_the_limit_is_refused_within_little_memory() {
    let row = "7,".repeat(4999) + "7";
    for (start, row) in [("", format!("{row}\n")), ("[", format!("[{row},7],"))] {
        // 5000 rows take 50 MB.
        let file =
            start.as_bytes().chain(Cycle { text: row.as_bytes(), at: 0 }.take(70_000_000)).chain(Broken);
        let memory =
            allocation_counter::measure(|| assert_eq!(Reader::new().read(file), Err(Error::TooManyCells)));
        // The largest grid takes 64 MiB, and half as much again while its vector grows.
        assert!(memory.bytes_max < 110 << 20, "{memory:?}");
    }
}

#[test]
fn a_long_table_is_refused_as_soon_as_its_coordinates_span_too_many_cells() {
    let diagonal = (0..4097).map(|at| format!("{at},{at},7\n")).collect::<Vec<_>>().concat();
    let file = diagonal.as_bytes().chain(io::repeat(b'\n').take(8 << 20)).chain(Broken);
    assert_eq!(Reader::new().long(true).read(file), Err(Error::TooManyCells));
}
