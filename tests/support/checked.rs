//! Telling the reader of `cargo test` how much was checked.

use std::io::Write;

/// Prints a line such as `checked: 1,000 programs, 98,000 operations (proptest, 3.5)`.
pub fn checked(figures: &[(u64, &str)], what: &str) {
    let figures: Vec<_> =
        figures.iter().map(|&(number, unit)| format!("{} {unit}", with_commas(number))).collect();
    let line = format!("checked: {} ({what})\n", figures.join(", "));
    // The test runner would hide what `eprintln!` prints.
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}

fn with_commas(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", with_commas(number / 1000), number % 1000),
    }
}
