//! What the command does only on a terminal.

use std::process::Command;

use crate::support::{corpus, kernscope, temporary_file};

/// Runs a command on a pseudo-terminal, and ends it once it has printed some words.
const ON_A_TERMINAL: &str = r#"
import fcntl, os, pty, struct, subprocess, sys, termios
columns, last_words, *command = sys.argv[1:]
screen, terminal = pty.openpty()
fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, int(columns), 0, 0))
process = subprocess.Popen(command, stdout=terminal, stderr=terminal)
os.close(terminal)
shown = b""
try:
    while last_words.encode() not in shown and (more := os.read(screen, 4096)):
        shown += more
except OSError:
    pass
process.kill()
sys.stdout.buffer.write(shown)
"#;
const WIDE: &str = "amdhsa/containers/executable-mixed-compression";

fn on_a_terminal(columns: usize, last_words: &str, arguments: &[&str]) -> String {
    let output = Command::new("python3")
        .args(["-c", ON_A_TERMINAL, &columns.to_string(), last_words])
        .arg(env!("CARGO_BIN_EXE_kernscope"))
        .args(arguments)
        .current_dir(corpus(""))
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout)
        .unwrap()
        .replace("\r\n", "\n")
}

/// Without the line of progress, which a busy machine shows even for a small file.
fn left_on_screen(columns: usize, input: &str) -> String {
    let shown = on_a_terminal(columns, "words that never come", &[input]);
    shown.rsplit("\r\x1b[K").next().unwrap().into()
}

#[test]
fn the_table_fits_the_terminal_and_names_the_columns_that_it_left_out() {
    let piped = kernscope([WIDE]).stdout;
    assert_eq!(left_on_screen(300, WIDE), piped);

    let narrow = left_on_screen(60, WIDE);
    let (table, notes) = narrow.split_once("No room for ").unwrap();
    assert_eq!(table.lines().count(), piped.lines().count() - 1);
    assert!(table.lines().all(|line| line.chars().count() <= 60));
    let shown = table.lines().next().unwrap();
    for column in piped.lines().next().unwrap().split_whitespace() {
        assert!(shown.contains(column) || notes.contains(column), "{column}");
    }
}

#[test]
fn a_long_run_shows_progress() {
    // It takes no room on the disk, and long to search.
    let endless = temporary_file([1]);
    endless.as_file().set_len(20 << 30).unwrap();
    let shown = on_a_terminal(80, "Reading for 1 s", &[endless.path().to_str().unwrap()]);
    assert!(shown.contains("Reading for 1 s"), "{shown}");
}
