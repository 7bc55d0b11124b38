//! Says whether a game of tic-tac-toe can reach a board, and gives such a game or the broken rule.
//!
//! `cargo run --example tictactoe -- O.X/.O./..X` judges your own boards.

use std::io::{self, Write};
use std::process::ExitCode;

use equipart::Error;
use equipart::tictactoe::{Board, Rules, Status};

const SAMPLES: [&str; 5] =
    ["O.X/.O./..X", "OOO/OXX/OXX", ".../.X./...", "OOO/.../XXX", "OOOOOO/XX.XX./X....."];

fn judge(text: &str, out: &mut impl Write) -> Result<(), Error> {
    let board: Board = text.parse()?;
    writeln!(out, "{board}")?;
    match Rules::new().check(&board) {
        Ok(position) => {
            match position.status() {
                Status::ToMove(player) => writeln!(out, "valid: {player} is to move")?,
                Status::Won(player) => writeln!(out, "valid: {player} has won")?,
                Status::Draw => writeln!(out, "valid: a draw")?,
            }
            let moves: Vec<(usize, usize)> = position.moves().into_iter().map(Into::into).collect();
            writeln!(out, "one game, as (row, column): {moves:?}\n")?;
        }
        Err(illegal) => writeln!(out, "not valid: {illegal}\n")?,
    }
    Ok(())
}

fn main() -> ExitCode {
    let mut boards: Vec<String> =
        std::env::args_os().skip(1).map(|arg| arg.to_string_lossy().into()).collect();
    if boards.is_empty() {
        boards = SAMPLES.map(String::from).into();
    }
    match boards.iter().try_for_each(|text| judge(text, &mut io::stdout())) {
        Ok(()) | Err(Error::Io { kind: io::ErrorKind::BrokenPipe, .. }) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}
