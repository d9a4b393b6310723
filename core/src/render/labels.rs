//! The names of builds, drivers and plans in a sentence.

use std::fmt::{self, Display, Formatter};

use crate::types::{
    BuildLabel, DriverLabel, PlanSummary, ReleaseLabel, RequestLabel, Status, Subject,
    text::format_list,
};

/// Such as `PyTorch 2.8.0`.
impl Display for ReleaseLabel {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{} {}", self.title, self.version)
    }
}

/// Such as `PyTorch 2.8.0 (CUDA 12.6)`.
impl Display for BuildLabel {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.cuda {
            Some(cuda) => write!(f, "{} (CUDA {cuda})", self.release),
            None => write!(f, "{} (CPU)", self.release),
        }
    }
}

/// Such as `PyTorch` or `PyTorch 2.8`.
impl Display for RequestLabel {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&self.title)?;
        self.version.iter().try_for_each(|pin| write!(f, " {pin}"))
    }
}

/// For the start of a sentence.
impl Display for Subject {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Toolkit(cuda) => write!(f, "CUDA {cuda}"),
            Self::OwnCode(cuda) => write!(f, "This CUDA {cuda} build"),
            Self::AnyCode(pin) => write!(f, "Anything built with CUDA {pin}"),
            Self::Build(build) => build.fmt(f),
            Self::Named(name) => f.write_str(name),
        }
    }
}

/// For the start of a sentence.
impl Display for DriverLabel {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Version(driver) => write!(f, "Driver {driver}"),
            Self::JetPack(jetpack) => write!(f, "JetPack {jetpack}"),
            Self::Unnamed => f.write_str("This driver"),
        }
    }
}

/// A plan's headline.
impl Display for PlanSummary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if !self.releases.is_empty() {
            write!(f, "{} with ", format_list(&self.releases, "and"))?;
        }
        let verb = if self.releases.len() > 1 { "run" } else { "runs" };
        let condition = match (self.status, self.status_given_input) {
            (Status::Works, _) => "on this machine",
            (_, Status::Works) => "if the GPU and driver are new enough",
            _ => "on this machine, with limits",
        };
        write!(f, "CUDA {} {verb} {condition}.", self.cuda)
    }
}
