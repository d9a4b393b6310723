//! Puts setups from public bug reports through `cudafit check`.

mod common;

use serde_json::Value;

const REPORTS: &str = include_str!("fixtures/reports/reports.jsonl");

/// Facts that a report gives in its note or fix, as the report's id, a field and its value.
const FROM_NOTES: &[(&str, &str, &str)] = &[
    // The image's compat library, which error 804 names.
    ("torch-docker-3090-804", "compat", "12.1"),
    // The newest release in November 2025.
    ("torch-aarch64-cpu-gb200", "version", "2.9.1"),
    ("torch220-plus-cpu", "version", "2.2.0+cpu"),
    ("tf210-toolkit102", "cuda", "10.2"),
    ("ort1192-cudnn8-windows", "cudnn", "8.9"),
    ("ort1171-cudnn9", "cudnn", "9.0"),
    // That of Ubuntu 20.04.
    ("flashattn-ubuntu2004", "glibc", "2.31"),
    ("ok-sm80-cubin-orin", "target", "sm_80"),
];

/// Confirmed reports that `check` cannot decide, under the reason why.
const UNDECIDED: &[(&str, &[&str])] = &[
    (
        "The cause is in the state of the machine, which `doctor` reads and `check` has no flag for.",
        &[
            "torch251-nvjitlink-4090m",
            "jax-cusparse-ldpath",
            "jax-cusparse-hpc",
            "jax-kernel-dso-mismatch",
            "nvml-550-point-update",
            "nvcc120-hides-129",
            "torch-condaforge-login-node",
            "torch-ext-nvcc118-cu121",
        ],
    ),
    (
        "The software is not in the catalog.",
        &[
            "openmm-mamba-129-on-128",
            "deepmd-login-node",
            "ort-rust-p40",
            "cupy9-runtime113-driver112",
        ],
    ),
    (
        "The cause is in a container image or its runtime.",
        &["tf216-docker-wsl-555", "vllm0100-image-5070ti"],
    ),
    (
        "It does not give the version that would decide.",
        &[
            "jax-cudnn-downgraded-by-torch",
            "jax-nvcc117-driver470",
            "cupy-old-4080",
            "ort1170-cublas11",
            "vllm022-cudart12",
            "nvcc-gcc14",
            "nvcc121-msvc-update",
        ],
    ),
    (
        "Its cause was never found. `check` calls it limited, for PTX that is too new.",
        &["nvcc128-a30-535"],
    ),
];

struct Report(Value);

fn reports() -> impl Iterator<Item = Report> {
    REPORTS.lines().map(|line| Report(serde_json::from_str(line).unwrap()))
}

fn list_undecided() -> impl Iterator<Item = &'static str> {
    UNDECIDED.iter().flat_map(|(_, ids)| ids.iter().copied())
}

impl Report {
    fn id(&self) -> &str {
        self.0["id"].as_str().unwrap()
    }

    fn field(&self, name: &str) -> Option<&str> {
        let noted = FROM_NOTES.iter().find(|fact| (fact.0, fact.1) == (self.id(), name));
        noted.map(|fact| fact.2).or(self.0[name].as_str())
    }

    fn is_confirmed(&self) -> bool {
        matches!(self.field("evidence"), Some("maintainer" | "fix" | "ran"))
    }

    fn worked(&self) -> bool {
        self.field("outcome") == Some("works")
    }

    fn command(&self) -> String {
        let flag = |flag: &str, field| self.field(field).map(|value| format!("--{flag} '{value}'"));
        let subject = match self.field("framework").unwrap() {
            "nvcc" => vec![flag("toolkit", "cuda"), flag("target", "target")],
            name => {
                let pin = self.field("version").map(|version| format!("=={version}"));
                let framework = format!("--framework {name}{}", pin.unwrap_or_default());
                vec![Some(framework), flag("cuda", "cuda")]
            }
        };
        let machine = [
            // Without any machine flag, the binary would check the machine that runs this test.
            flag("platform", "platform").or(Some("--platform linux-64".into())),
            flag("driver", "driver").or(flag("driver-cuda", "driver_cuda")),
        ];
        let rest = ["gpu", "gcc", "glibc", "cudnn", "compat"].map(|name| flag(name, name));
        let flags: Vec<_> = subject.into_iter().chain(machine).chain(rest).flatten().collect();
        format!("check {}", flags.join(" "))
    }

    /// `limited` is right for either outcome, as long as a failure's cause is among its findings.
    fn agrees_with(&self, verdict: &Value) -> bool {
        let names_cause = verdict["findings"].as_array().unwrap().iter().any(|finding| {
            finding["id"] == self.0["cause"] && finding["status"] == verdict["status"]
        });
        match verdict["status"].as_str().unwrap() {
            "works" => self.worked(),
            "limited" => self.worked() || names_cause,
            "fails" => !self.worked() && names_cause,
            _ => false,
        }
    }
}

#[test]
fn every_confirmed_report_that_states_enough_gets_its_status_and_finding() {
    let wrong: Vec<_> = reports()
        .filter(|report| report.is_confirmed() && list_undecided().all(|id| id != report.id()))
        .filter_map(|report| {
            let verdict = common::json(&report.command());
            (!report.agrees_with(&verdict)).then(|| {
                let (status, ids) = (&verdict["status"], common::ids(&verdict));
                format!("{}: cudafit {} gave {status} with {ids:?}", report.id(), report.command())
            })
        })
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn only_confirmed_failures_are_left_undecided() {
    for id in list_undecided() {
        let report = reports().find(|report| report.id() == id).expect(id);
        assert!(report.is_confirmed() && !report.worked(), "{id}");
    }
}
