//! Removes private names from a report before it goes into a file or a link.
//!
//! Redaction works by allow-list, so it needs no knowledge of the user or the host. Every struct is
//! destructured without `..`, so that a new field does not compile until it is handled here.

mod names;
mod text;
mod tokens;

use std::collections::BTreeMap;

use self::names::Redactor;
use super::report::{
    self, Compilers, DriverFacts, Environment, Fact, Gpu, Launch, Library, Module, Package,
    Problem, Report, System, Toolkit, VARIABLES,
};
use crate::catalog::Catalog;

impl Report {
    /// The value of `report` in a URL fragment: the redacted JSON, in zlib, in URL-safe base64.
    pub fn packed(&self, catalog: &Catalog) -> String {
        report::encode(&self.redacted(catalog))
    }

    /// A copy in which every name outside the allow-lists is a placeholder such as `<name1>`.
    /// It has the same diagnosis, and redacting it again does not change it.
    ///
    /// Needs the redaction shard and, if a message holds a private name, the diagnosis shard.
    pub fn redacted(&self, catalog: &Catalog) -> Self {
        let mut report = self.clone();
        let Self {
            probe,
            system,
            driver,
            gpus,
            toolkits,
            compilers,
            libraries,
            variables,
            environment,
            packages,
            modules,
            problems,
        } = &mut report;
        let mut redactor = Redactor::new(catalog);
        probe.iter_mut().for_each(|version| redactor.redact_tag(version));
        // Packages come first, so that equal package lists get equal placeholders.
        packages.iter_mut().for_each(|package| redactor.redact_package(package));
        redactor.redact_system(system);
        redactor.redact_driver(driver);
        gpus.iter_mut().for_each(|gpu| redactor.redact_gpu(gpu));
        toolkits.iter_mut().for_each(|toolkit| redactor.redact_toolkit(toolkit));
        redactor.redact_compilers(compilers);
        libraries.iter_mut().for_each(|library| redactor.redact_library(library));
        redactor.redact_variables(variables);
        redactor.redact_environment(environment);
        for Module { name, loaded: _, default: _, from } in modules {
            redactor.redact_module_name(name);
            redactor.redact_text(from);
        }
        for Problem { kind: _, message, from } in problems {
            redactor.redact_message(message);
            redactor.redact_text(from);
        }
        report
    }
}

impl Redactor<'_> {
    /// Redacts a fact's `from`, and returns its `value`.
    fn redact_source<'a, T>(&mut self, fact: &'a mut Option<Fact<T>>) -> Option<&'a mut T> {
        let Fact { value, from } = fact.as_mut()?;
        self.redact_text(from);
        Some(value)
    }

    /// For a fact whose value cannot hold text, as the `Copy` bound ensures.
    fn redact_typed_fact<T: Copy>(&mut self, fact: &mut Option<Fact<T>>) {
        self.redact_source(fact);
    }

    fn redact_text_fact(&mut self, fact: &mut Option<Fact<String>>) {
        if let Some(value) = self.redact_source(fact) {
            self.redact_text(value);
        }
    }

    fn redact_version_fact(&mut self, fact: &mut Option<Fact<String>>) {
        self.redact_source(fact).into_iter().for_each(|tag| self.redact_tag(tag));
    }

    fn redact_system(&mut self, system: &mut System) {
        let System { platform, os, distro, kernel, glibc, container, l4t, jetpack, scheduler } =
            system;
        self.redact_typed_fact(platform);
        self.redact_text_fact(os);
        self.redact_version_fact(distro);
        self.redact_version_fact(kernel);
        self.redact_typed_fact(glibc);
        self.redact_text_fact(container);
        self.redact_version_fact(l4t);
        self.redact_typed_fact(jetpack);
        self.redact_text_fact(scheduler);
    }

    fn redact_driver(&mut self, driver: &mut DriverFacts) {
        let DriverFacts { version, library, cuda, kernel_module, libcuda, compat } = driver;
        self.redact_typed_fact(version);
        self.redact_typed_fact(library);
        self.redact_typed_fact(cuda);
        self.redact_typed_fact(kernel_module);
        self.redact_source(libcuda).into_iter().for_each(|path| self.redact_path(path));
        self.redact_typed_fact(compat);
    }

    fn redact_gpu(&mut self, gpu: &mut Gpu) {
        let Gpu { name, compute_capability: _, memory: _, pci_id, mig: _, launch, from } = gpu;
        name.iter_mut().for_each(|name| self.redact_gpu_name(name));
        let is_hex_id = |id: &str| id.len() == 4 && u16::from_str_radix(id, 16).is_ok();
        if let Some(pci_id) = pci_id.as_mut().filter(|id| !id.split(':').all(is_hex_id)) {
            self.redact_gpu_name(pci_id);
        }
        if let Some(Launch { passed: _, error: Some(error) }) = launch {
            self.redact_message(error);
        }
        self.redact_text(from);
    }

    fn redact_toolkit(&mut self, toolkit: &mut Toolkit) {
        let Toolkit { cuda: _, version, path, first_on_path: _, from } = toolkit;
        version.iter_mut().for_each(|tag| self.redact_tag(tag));
        path.iter_mut().for_each(|path| self.redact_path(path));
        self.redact_text(from);
    }

    fn redact_compilers(&mut self, Compilers { gcc, clang, msvc }: &mut Compilers) {
        [gcc, clang, msvc].into_iter().for_each(|compiler| self.redact_version_fact(compiler));
    }

    fn redact_library(&mut self, library: &mut Library) {
        let Library { name, version, path, place: _, from } = library;
        self.redact_path(name);
        version.iter_mut().for_each(|tag| self.redact_tag(tag));
        path.iter_mut().for_each(|path| self.redact_path(path));
        self.redact_text(from);
    }

    fn redact_variables(&mut self, variables: &mut BTreeMap<String, String>) {
        variables.retain(|name, _| VARIABLES.contains(&name.as_str()));
        for (name, value) in variables {
            match ["_HOME", "_PATH", "_CCBIN"].iter().any(|suffix| name.ends_with(suffix)) {
                true => self.redact_path(value),
                false => self.redact_text(value),
            }
        }
    }

    fn redact_environment(&mut self, environment: &mut Environment) {
        let Environment { kind, path, python, manager, cuda_virtual_package } = environment;
        self.redact_typed_fact(kind);
        path.iter_mut().for_each(|path| self.redact_path(path));
        self.redact_typed_fact(python);
        self.redact_text_fact(manager);
        self.redact_typed_fact(cuda_virtual_package);
    }

    fn redact_package(&mut self, package: &mut Package) {
        let Package {
            name,
            version,
            installer,
            channel,
            build,
            cuda: _,
            cpu_only: _,
            targets,
            from,
        } = package;
        self.redact_package_name(name);
        self.redact_tag(version);
        installer.iter_mut().for_each(|installer| self.redact_text(installer));
        channel.iter_mut().for_each(|channel| self.redact_channel(channel));
        build.iter_mut().for_each(|tag| self.redact_tag(tag));
        self.redact_source(targets);
        self.redact_text(from);
    }
}
