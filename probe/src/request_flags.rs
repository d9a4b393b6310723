//! The flags that say what to install, shared by `advise` and `tree`.

use cudafit_core::input::Query;

#[derive(clap::Args)]
pub struct RequestFlags {
    /// A framework to install; repeat it for several in one environment
    #[arg(long, value_name = "NAME[==VERSION]")]
    framework: Vec<String>,
    /// The CUDA version to use
    #[arg(long, alias = "cuda", value_name = "X[.Y]")]
    toolkit: Option<String>,
    /// Add cuDNN
    #[arg(long)]
    with_cudnn: bool,
    /// mamba, conda, micromamba, pixi, pip or uv [default: mamba]
    #[arg(long)]
    installer: Option<String>,
    /// The install runs on a node without the GPU
    #[arg(long)]
    no_gpu_here: bool,
}

impl RequestFlags {
    pub fn to_query(&self) -> Query {
        let mut query = Query::default();
        query.set_all("framework", &self.framework);
        query.set_all("toolkit", &self.toolkit);
        query.set_all("installer", &self.installer);
        query.set_all("with-cudnn", self.with_cudnn.then_some("1"));
        query.set_all("no-gpu-here", self.no_gpu_here.then_some("1"));
        query
    }
}
