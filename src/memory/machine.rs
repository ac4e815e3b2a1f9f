//! How much memory the machine and its limits leave for data.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// The least of the limits, in bytes, and its name for an error message.
pub(super) fn room() -> (u64, &'static str) {
    let mut system = System::new();
    system.refresh_memory();
    // Zero where the system does not say.
    let physical = Some(system.total_memory()).filter(|bytes| *bytes > 0).unwrap_or(u64::MAX);
    let group = control_group(&mut system).map(|bytes| (bytes, "its container's limit"));
    group
        .into_iter()
        .chain(resource_limits())
        .fold((physical, "this machine"), |least, limit| if limit.0 < least.0 { limit } else { least })
}

fn control_group(system: &mut System) -> Option<u64> {
    let own = sysinfo::get_current_pid().ok()?;
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, ProcessRefreshKind::nothing());
    Some(system.process(own)?.cgroup_limits()?.total_memory)
}

/// These count a thread's whole stack, though only the part in use takes memory.
#[cfg(unix)]
fn resource_limits() -> Vec<(u64, &'static str)> {
    use rlimit::Resource;
    /// The main thread, and those that the full-screen program works on.
    const LARGE_STACKS: usize = 4;
    /// The program's code, and what the C library reserves for each thread.
    const OTHER_ADDRESSES: usize = 768 << 20;
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let stacks = LARGE_STACKS * crate::STACK_BYTES + cores * crate::parallel::STACK_BYTES;
    let left = |(resource, taken, name): (Resource, usize, _)| {
        let limit = resource.get_soft().ok().filter(|limit| *limit != rlimit::INFINITY)?;
        super::allocator::reserve_sparingly();
        // A limit too small for all those threads still serves a command that starts one.
        Some((limit.saturating_sub(taken as u64).max(limit / 4), name))
    };
    let limits = [(Resource::DATA, stacks, "`ulimit -d`"), (Resource::AS, stacks + OTHER_ADDRESSES, "`ulimit -v`")];
    limits.into_iter().filter_map(left).collect()
}

#[cfg(not(unix))]
fn resource_limits() -> Vec<(u64, &'static str)> {
    Vec::new()
}
