//! How much memory this machine has for the program.

/// All of it, within any limit of the container or the batch job.
pub fn memory() -> u64 {
    let system = system();
    let container = system.cgroup_limits().map(|limits| limits.total_memory);
    let slurm = |name: &str| std::env::var(name).ok()?.parse::<u64>().ok().filter(|&amount| amount > 0);
    let mebibytes = slurm("SLURM_MEM_PER_NODE")
        .or_else(|| Some(slurm("SLURM_MEM_PER_CPU")? * slurm("SLURM_CPUS_ON_NODE")?));
    let limits = [Some(system.total_memory()), container, mebibytes.map(|granted| granted << 20)];
    // A system that does not say reports 0.
    limits.into_iter().flatten().filter(|&bytes| bytes > 0).min().unwrap_or(u64::MAX)
}

/// Three quarters of what is free.
pub fn spare_memory() -> u64 {
    system().available_memory().min(memory()) / 4 * 3
}

fn system() -> sysinfo::System {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    system
}
