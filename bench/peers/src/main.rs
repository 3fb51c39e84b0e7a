//! Runs one workload on one peer, and prints its figures as `bench/bench.cpp` does. `scripts/bench` calls it.

mod json;
mod marks;
mod measure;
mod random;
mod replica;
mod systems;
mod tree;
mod typing;
mod workloads;

use replica::Replica;

fn run<R: Replica>(workload: &str, scale: usize, case: &[&str]) {
    match (workload, case) {
        ("fill", []) => workloads::fill::<R>(scale),
        ("overwrite", []) => workloads::overwrite::<R>(scale),
        ("churn", []) => workloads::churn::<R>(scale),
        ("one-edit", []) => workloads::one_edit::<R>(scale),
        ("queue", []) => workloads::queue::<R>(scale),
        ("many-writers", []) => workloads::many_writers::<R>(scale),
        ("catch-up", []) => workloads::catch_up::<R>(scale),
        ("typing", [trace]) => typing::run::<R>(scale, trace),
        _ => usage(),
    }
}

fn usage() -> ! {
    eprintln!("usage: peers yrs|loro|automerge|diamond-types WORKLOAD SCALE [INPUT]");
    std::process::exit(2)
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let [system, workload, scale, case @ ..] = arguments.as_slice() else { usage() };
    let Ok(scale @ 1..) = scale.parse() else { usage() };
    match (*system, *workload, case) {
        ("yrs", "marks", [input]) => marks::run::<systems::Yrs>(scale, input),
        ("loro", "marks", [input]) => marks::run::<systems::Loro>(scale, input),
        ("automerge", "marks", [input]) => marks::run::<systems::Automerge>(scale, input),
        ("yrs", "json", []) => json::run::<systems::Yrs>(),
        ("loro", "json", []) => json::run::<systems::Loro>(),
        ("automerge", "json", []) => json::run::<systems::Automerge>(),
        ("loro", "tree", []) => tree::run::<systems::Loro>(scale),
        ("yrs", ..) => run::<systems::Yrs>(workload, scale, case),
        ("loro", ..) => run::<systems::Loro>(workload, scale, case),
        ("automerge", ..) => run::<systems::Automerge>(workload, scale, case),
        ("diamond-types", ..) => run::<systems::DiamondTypes>(workload, scale, case),
        _ => usage(),
    }
}
