//! Measures the error of estimates: it hides from the index a release that micromamba solves,
//! estimates it, and compares the two.

use anyhow::Result;

use super::{
    Refresh,
    complete::Completer,
    environment::Environment,
    estimate::TEMPLATE_PLATFORM,
    index::PackageSet,
    package::{Package, is_cuda_pin},
    parse_requirements,
    plans::list_plans,
};

struct Comparison {
    /// The error of the total size, in percent of the solver's.
    size_error: f64,
    /// The names in both sets, in percent of the names in either.
    name_agreement: f64,
}

impl Comparison {
    fn new(solved: &PackageSet, estimated: &PackageSet) -> Self {
        let sum_sizes = |set: &PackageSet| set.values().map(|it| it.size as f64).sum::<f64>();
        let shared_count = solved.keys().filter(|name| estimated.contains_key(*name)).count();
        let union_count = solved.len() + estimated.len() - shared_count;
        Self {
            size_error: 100.0 * (sum_sizes(estimated) / sum_sizes(solved) - 1.0),
            name_agreement: 100.0 * shared_count as f64 / union_count as f64,
        }
    }
}

fn print_summary(title: &str, comparisons: &[Comparison]) {
    let sort_values = |get_value: fn(&Comparison) -> f64| {
        let mut values: Vec<_> = comparisons.iter().map(get_value).collect();
        values.sort_by(f64::total_cmp);
        values
    };
    let errors = sort_values(|it| it.size_error.abs());
    let agreements = sort_values(|it| it.name_agreement);
    let count = comparisons.len();
    if let (Some(worst_error), Some(worst_agreement)) = (errors.last(), agreements.first()) {
        let (error, agreement) = (errors[count / 2], agreements[count / 2]);
        println!(
            "{count} {title}: size error {error:.1}% (median), {worst_error:.1}% (worst); \
             name agreement {agreement:.0}% (median), {worst_agreement:.0}% (worst)"
        );
    }
}

impl Refresh<'_> {
    pub fn print_estimate_errors(&mut self) -> Result<()> {
        let (catalog, estimator) = (self.catalog, self.completer.estimator);
        let mut comparisons = Vec::new();
        for release in self.list_releases()? {
            let mut environment = Environment::new(TEMPLATE_PLATFORM, release.parse()?);
            let cuda = environment.cuda;
            let specs = format!("{}={release}", catalog.newest_conda_toolkit_name());
            environment.release = Some(release);
            // Every component of this CUDA version, and the meta-packages.
            let is_hidden = move |it: &Package| match estimator.find_component(&it.name) {
                Some(_) => it.find_cuda() == Some(cuda),
                None => it.name.starts_with("cuda") && !is_cuda_pin(&it.name),
            };
            comparisons.extend(self.compare_estimate(environment, &specs, is_hidden)?);
        }
        print_summary("toolkits", &std::mem::take(&mut comparisons));
        for plan in list_plans(catalog, TEMPLATE_PLATFORM) {
            let version = plan.build().version.to_string();
            let is_hidden = move |package: &Package| package.version_text == version;
            let (environment, specs) = (plan.create_environment(), plan.format_specs().join(" "));
            comparisons.extend(self.compare_estimate(environment, &specs, is_hidden)?);
        }
        print_summary("framework plans", &comparisons);
        Ok(())
    }

    /// Returns `None` if micromamba does not solve `specs`.
    fn compare_estimate(
        &mut self,
        mut environment: Environment,
        specs: &str,
        is_hidden: impl Fn(&Package) -> bool,
    ) -> Result<Option<Comparison>> {
        let (platform, cuda) = (environment.platform, environment.cuda);
        let Some(solved) = self.solve_specs(platform, cuda, specs)? else { return Ok(None) };
        let roots = parse_requirements(specs)?;
        let Completer { catalog, estimator, .. } = self.completer;
        let mut completer = Completer::new(catalog, self.completer.index, estimator);
        completer.is_hidden = Box::new(is_hidden);
        completer.add_roots(&mut environment, &roots)?;
        let comparison = Comparison::new(&solved, &environment.packages);
        let Comparison { size_error, name_agreement } = comparison;
        println!("{size_error:+6.1}% in size, {name_agreement:3.0}% of names: {specs}");
        Ok(Some(comparison))
    }
}
