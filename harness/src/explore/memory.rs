//! How much more memory this process can take before something ends it.

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// The bytes that are left under the tightest limit: the machine's, a container's or a `ulimit`.
/// `None` on a system that does not tell.
pub(super) fn room() -> Option<u64> {
    let pid = sysinfo::get_current_pid().ok()?;
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let memory_only = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory_only);
    let process = system.process(pid);

    let of_machine = (system.total_memory() > 0).then(|| system.available_memory());
    // A container's "free" memory leaves out cached files, which the kernel would give up.
    let container = process.and_then(Process::cgroup_limits);
    let of_container = container.map(|limits| limits.total_memory.saturating_sub(limits.rss));
    [of_machine, of_container, process.and_then(room_under_ulimits)].into_iter().flatten().min()
}

#[cfg(unix)]
fn room_under_ulimits(process: &Process) -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    let uses = [(Resource::As, process.virtual_memory()), (Resource::Data, process.memory())];
    let room = |(resource, used)| Some(getrlimit(resource).current?.saturating_sub(used));
    uses.into_iter().filter_map(room).min()
}

#[cfg(not(unix))]
fn room_under_ulimits(_: &Process) -> Option<u64> {
    None
}
