//! A small catalog with the tables of the set-up guides.

use super::CatalogBuilder;

pub const SETUP_TABLES: [(&str, &str); 8] = [
    (
        "nvidia/releases.csv",
        "release,toolkit,branch
         12.2.2,12.2,535
         12.8.1,12.8,570",
    ),
    (
        "setup/repositories.csv",
        "repository,platform,toolkits,local,drivers
         ubuntu2204,linux-64,12.2 12.8 13.0,12.8.1,580
         debian13,linux-64,13.0,,590",
    ),
    (
        "setup/distros.csv",
        "id,aliases,title,family,repository,gcc,glibc,builder_repository,own_toolkit,own_drivers
         ubuntu22.04,jammy,Ubuntu 22.04,ubuntu,ubuntu2204,11,2.35,,,535
         debian13,trixie,Debian 13,debian,debian13,14,2.41,,,",
    ),
    (
        "setup/installers.csv",
        "release,runfile,runfile_arm,windows,windows_network
         12.8.1,cuda_12.8.1_570.124.06_linux.run,,,",
    ),
    (
        "setup/cudnn.csv",
        "cuda_major,version,oldest_capability,repositories
         12,9.10.2.21,5.0,ubuntu2204",
    ),
    (
        "setup/images.csv",
        "release,systems,cudnn,older_drivers,older_drivers_on,arm_older_drivers
         12.2.2,ubuntu22.04,cudnn8,,,no
         12.8.1,ubuntu22.04,cudnn,535,professional,no",
    ),
    (
        "setup/libraries.csv",
        "name,title,since,shared,static
         cublas,cuBLAS,8.0,cublas,
         cublas,cuBLAS,12.8,cublas,cublas_static culibos",
    ),
    ("setup/nvswitch.csv", "gpu,subnet_manager\nA100,"),
];

pub fn create_builder() -> CatalogBuilder {
    let add_table = |builder: CatalogBuilder, (path, csv)| builder.with_table(path, csv);
    SETUP_TABLES.into_iter().fold(CatalogBuilder::new(), add_table)
}
