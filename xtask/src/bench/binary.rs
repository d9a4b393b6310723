//! Times whole runs of the binary and of comparable tools.

use std::{path::Path, process::Command};

use anyhow::Result;

use super::{
    peers::Peers,
    timing::{create_command, time_command},
};

const CLUSTER: &str = "--gpu V100 --gpu A100 --gpu H100 --driver 580";
const FIVE_FRAMEWORKS: &str =
    "--framework torch --framework jax --framework cupy --framework onnxruntime --framework numba";

/// The arguments of the commands that have no comparable tool.
const WITHOUT_PEER: [&str; 8] = [
    "advise --gpu 'GTX 1060' --driver 581.29 --platform win-64 --framework tensorflow",
    "advise --gpu B200 --driver 620 --framework vllm --installer uv",
    "advise --gpu K80 --driver 470 --with-cudnn",
    "check --gpu 'GTX 1080 Ti' --driver 580 --framework torch==2.8",
    "tree cuda=13.1 --needed-by libcublas",
    "components cusparse=11.6.0.120",
    "components --symbol cusparseSpMV_preprocess",
    "setup toolkit --gpu 'RTX 4090' --driver 575.57.08 --distro ubuntu24.04",
];

pub fn run(cudafit: &Path, library: Option<&Path>) -> Result<()> {
    let peers = Peers::new()?;
    let compare_timings = |arguments: &str,
                           peer_commands: Vec<(&str, Result<Command>)>|
     -> Result<()> {
        let own_timing = time_command(
            create_command(cudafit, arguments)?.current_dir(crate::support::get_workspace_root()),
        )?;
        println!("{own_timing}  cudafit {arguments}");
        for (name, peer) in peer_commands {
            match peer.and_then(|mut peer| time_command(&mut peer)) {
                Ok(peer_timing) => println!(
                    "{peer_timing}    {name}: {:.1} times the time of cudafit",
                    peer_timing.median.div_duration_f64(own_timing.median)
                ),
                Err(reason) => println!("{:22}    {name} is skipped: {reason}", ""),
            }
        }
        Ok(())
    };
    let advisors = vec![
        ("uv --torch-backend=auto", peers.create_uv_command()),
        ("env-doctor install torch", peers.create_env_doctor_command()),
    ];
    compare_timings(
        "advise --gpu 'RTX 3090' --driver 535.171.04 --framework torch --installer uv",
        advisors,
    )?;
    compare_timings("advise --gpu 'RTX 3090' --driver 535.171.04", Vec::new())?;
    compare_timings("advise --framework torch", Vec::new())?;
    let dry_run =
        peers.create_micromamba_command("create --dry-run -n bench 'pytorch=*=cuda*' cupy");
    compare_timings(
        &format!("advise {CLUSTER} {FIVE_FRAMEWORKS} --installer pip"),
        vec![("a micromamba dry run", dry_run)],
    )?;
    let pinned = FIVE_FRAMEWORKS.replace("torch", "torch==2.4").replace("jax", "jax==0.6");
    compare_timings(&format!("advise {CLUSTER} {pinned} --installer pip"), Vec::new())?;
    let repoquery =
        peers.create_micromamba_command("repoquery depends --tree --remote cuda-toolkit=12.9");
    compare_timings("tree cuda-toolkit=12.9", vec![("micromamba repoquery", repoquery)])?;
    let collect_env = Peers::create_host_command("python3", "-m torch.utils.collect_env");
    compare_timings(
        "probe --json",
        vec![
            ("nvidia-smi", Peers::create_host_command("nvidia-smi", "")),
            ("collect_env", collect_env),
        ],
    )?;
    if let Some(library) = library {
        let file = shlex::try_quote(&library.to_string_lossy())?.into_owned();
        compare_timings(
            &format!("inspect {file} --gpu H100 --driver 580"),
            vec![("cuobjdump --list-elf", peers.create_cuobjdump_command(library))],
        )?;
    }
    for file in [super::PASTE_PATH, super::REPORT_PATH] {
        compare_timings(&format!("doctor {file}"), Vec::new())?;
    }
    WITHOUT_PEER.iter().try_for_each(|arguments| compare_timings(arguments, Vec::new()))
}
