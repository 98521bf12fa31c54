use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

use super::{Process, free_port};

/// A static is never dropped, so a shell ends the engine when this program's end closes its input.
const UNTIL_INPUT_ENDS: &str =
    r#""$0" engine --data-dir "$1" --port "$2" --memory-mb 4096 & read -r _; kill $!; wait; rm -rf "$1""#;

/// The URL of a new database on the one engine that this test program shares. Never stop that engine.
pub fn shared_database() -> String {
    static DATABASES: AtomicU32 = AtomicU32::new(0);
    static ENGINE: LazyLock<(Process, u16)> = LazyLock::new(|| {
        let (dir, port) = (tempfile::tempdir().unwrap().keep(), free_port());
        let mut command = Command::new("sh");
        command.args(["-c", UNTIL_INPUT_ENDS, env!("CARGO_BIN_EXE_toolwatch")]).arg(&dir).arg(port.to_string());
        command.env("TOOLWATCH_ENGINE_PASSWORD", "shared").stdin(Stdio::piped());
        let mut process = Process::spawn(&mut command, &dir.join("log"));
        process.wait_for("is listening on");
        (process, port)
    });
    format!("http://toolwatch:shared@127.0.0.1:{}/test_{}", ENGINE.1, DATABASES.fetch_add(1, Ordering::Relaxed))
}
