use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

use rustix::process::{Pid, Signal};

use super::eventually;

/// The binary, with none of the caller's settings but the engine's library.
pub fn toolwatch() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_toolwatch"));
    for (name, _) in
        std::env::vars().filter(|(name, _)| name.starts_with("TOOLWATCH_") && name != "TOOLWATCH_ENGINE_LIBRARY")
    {
        command.env_remove(name);
    }
    command.stdin(Stdio::null());
    command
}

pub fn signal(pid: u32, signal: Signal) {
    _ = rustix::process::kill_process(Pid::from_raw(pid.cast_signed()).unwrap(), signal);
}

pub fn is_running(pid: u32) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", &pid.to_string()]).output().unwrap().stdout;
    state.trim_ascii().first().is_some_and(|state| *state != b'Z')
}

/// A child whose output goes to a file, and which ends with the test.
pub struct Process {
    child: Child,
    log: PathBuf,
    start: usize,
}

impl Process {
    pub fn spawn(command: &mut Command, log: &Path) -> Self {
        let file = File::options().create(true).append(true).open(log).unwrap();
        let start = file.metadata().unwrap().len() as usize;
        let child = command.stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap();
        Self { child, log: log.to_owned(), start }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// What this process, and those before it on the same file, have printed.
    pub fn logs(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap_or_default()
    }

    pub fn wait_for(&mut self, text: &str) {
        eventually(text, || {
            assert!(self.child.try_wait().unwrap().is_none(), "it exited before printing {text}");
            self.logs()[self.start..].contains(text).then_some(())
        });
    }

    /// The embedded engine that it started last.
    pub fn engine_pid(&self) -> Option<u32> {
        let logs = self.logs();
        let line = logs.lines().rfind(|line| line.contains("started the embedded ClickHouse"))?;
        line.split_once("pid")?.1.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
    }

    pub fn kill(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }

    pub fn stop(&mut self) -> ExitStatus {
        signal(self.pid(), Signal::TERM);
        eventually("the process to stop", || self.child.try_wait().unwrap())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("--- {}\n{}", self.log.display(), self.logs());
        }
        if self.child.try_wait().is_ok_and(|status| status.is_none()) {
            let engine = self.engine_pid();
            self.kill();
            engine.into_iter().for_each(|pid| signal(pid, Signal::KILL));
        }
    }
}
