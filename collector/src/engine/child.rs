//! What runs in the child process. This is the collector's only unsafe code.
#![allow(unsafe_code)]

use std::ffi::{CString, OsString, c_char, c_int, c_void};
use std::os::unix::ffi::OsStringExt;

use anyhow::Context;

/// As the first argument, makes the binary an engine: the library's path and ClickHouse's own
/// arguments follow. With none of those, it only tries the library.
pub const CHILD_ARGUMENT: &str = "--internal-engine-child";

/// Loads ClickHouse and runs it until its standard input closes.
pub fn run_child(mut arguments: impl Iterator<Item = OsString>) -> anyhow::Result<()> {
    // In a session of its own, it does not get the Ctrl-C that tells the collector to drain.
    rustix::process::setsid().context("cannot start a session")?;
    let path = arguments.next().context("no library named")?;
    let arguments = arguments.map(|argument| CString::new(argument.into_vec())).collect::<Result<Vec<_>, _>>()?;
    let mut argv: Vec<*mut c_char> = arguments.into_iter().map(CString::into_raw).collect();
    let argc = c_int::try_from(argv.len())?;
    argv.push(std::ptr::null_mut());

    // SAFETY: the library is the checksummed build, or one that the operator named. chdb.h declares
    // `chdb_result *chdb_query_cmdline(int argc, char **argv)`, and `argv` holds `argc` C strings
    // that are never freed. The library is never unloaded, since its threads may outlive the call.
    unsafe {
        let library =
            std::mem::ManuallyDrop::new(libloading::Library::new(&path).context("cannot load the engine's library")?);
        let run = library
            .get::<unsafe extern "C" fn(c_int, *mut *mut c_char) -> *mut c_void>("chdb_query_cmdline")
            .context("the engine's library is not libchdb")?;
        if argc > 0 {
            run(argc, argv.as_mut_ptr());
        }
    }
    Ok(())
}
