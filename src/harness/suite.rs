//! Tests that are ready to run, and the verdicts on them.

use super::attempt::Attempt;
use super::isolate::{Listener, Seat};
use super::launches::{Facts, Flow, Launches};
use super::store::{Source, Store};
use super::{Options, Run, Target};
use crate::case::{self, Compiled, Profile, Test};
use crate::error::{Error, Result};
use crate::launcher::{Job, shell_word};
use crate::quirks::{Active, Quirk, Setup, Table, ThreadLevel};
use crate::results::{MpiRecord, Results, RunRecord, TestResult};
use crate::verdict::{Outcome, Verdict};
use crate::wire::protocol::Yielding;
use std::time::Instant;

/// Makes a window and uses it, so that the MPI shows which hosts and provider it takes.
const PROBE: &str =
    "[{name: job::probe, window: {count: 1}, steps: [{epoch: fence, do: [put: {to: next}]}]}]";

impl Source for &[Test] {
    fn len(&self) -> usize {
        <[Test]>::len(self)
    }

    fn compile(&self, index: usize, ranks: usize) -> Result<Compiled> {
        self[index].compile(ranks)
    }

    fn name(&self, index: usize) -> String {
        self[index].name.clone()
    }

    fn blame(&self, index: usize, error: Error) -> Error {
        self[index].blame(error)
    }
}

/// It serves any number of runs with as many ranks.
pub struct Suite<'a> {
    tests: &'a [Test],
    store: Store<'a>,
}

struct Judge<'a> {
    suite: &'a Suite<'a>,
    /// For launches without threads, and with them.
    quirks: [Active; 2],
    options: &'a Options,
    results: Vec<(usize, TestResult)>,
    on_result: &'a mut dyn FnMut(&TestResult),
}

impl Judge<'_> {
    fn quirks(&self, index: usize) -> &Active {
        &self.quirks[usize::from(
            self.suite.store.entries[index]
                .as_ref()
                .is_ok_and(|stored| stored.threads),
        )]
    }

    fn result(&self, index: usize, attempt: &Attempt) -> TestResult {
        let test: &Test = &self.suite.tests[index];
        self.quirks(index).result(
            &test.name,
            attempt.outcome,
            &attempt.message,
            test.case.advisory,
        )
    }

    fn record(&mut self, index: usize, mut result: TestResult) -> Flow {
        if let Some(test) = self.suite.tests.get(index) {
            result.location = Some(format!(
                "{}:{}",
                test.case.location.file, test.case.location.line
            ));
            result.rules.clone_from(&test.case.spec);
            if !matches!(result.verdict, Verdict::Pass | Verdict::Skip) {
                let words = (["fencepost", "run", "--exact", &test.name].into_iter())
                    .chain(self.options.rerun_flags.iter().map(String::as_str));
                result.rerun = Some(Vec::from_iter(words.map(shell_word)).join(" "));
            }
        }
        (self.on_result)(&result);
        let stops: bool = self.options.fail_fast && result.verdict.fails_run();
        self.results.push((index, result));
        if stops { Flow::Stop } else { Flow::Go }
    }
}

impl Listener for Judge<'_> {
    fn expects(&self, index: usize, attempt: &Attempt) -> bool {
        !self.result(index, attempt).verdict.fails_run()
    }

    fn seat(&self, index: usize) -> Seat {
        let seat = |quirk: &Quirk| match quirk.outcome.as_deref() {
            _ if quirk.is_only_reported() => Seat::Any,
            Some([Outcome::Wrong]) => Seat::Last,
            _ => Seat::Apart(quirk.id.to_string()),
        };
        self.quirks(index)
            .covering(&self.suite.tests[index].name)
            .into_iter()
            .map(seat)
            .max()
            .unwrap_or(Seat::Any)
    }

    fn settle(&mut self, index: usize, attempt: Attempt) -> Flow {
        let result: TestResult = self.result(index, &attempt);
        let note: Option<String> = result
            .note
            .clone()
            .into_iter()
            .chain(attempt.note)
            .reduce(|one, other| format!("{one}; {other}"));
        self.record(
            index,
            TestResult {
                checks: attempt.checks,
                seconds: attempt.seconds,
                note,
                ..result
            },
        )
    }

    fn job_failed(&mut self, name: &str, attempt: Attempt) -> Flow {
        match self.results.iter().any(|(_, result)| result.name == name) {
            true => Flow::Go,
            false => self.record(
                usize::MAX,
                self.quirks[0].result(name, attempt.outcome, &attempt.message, false),
            ),
        }
    }
}

/// The facts that quirks go by, with the provider and the hosts that ranks really use.
pub fn proved_setup(target: &Target, options: &Options) -> Result<Setup> {
    let (Target { mpi, job }, mut setup): (&Target, Setup) = (target, target.setup()?);
    if job.is_local() && job.provider.is_none() {
        return Ok(setup);
    }
    let tests: Vec<Test> = case::parse("the probe", PROBE)?;
    let tests: &[Test] = &tests;
    let store: Store = Store::new(&tests, job.ranks, &options.folder(job)?)?;
    mpi.check_hosts(job, &[&store.path()])?;
    let mut launches: Launches = Launches {
        store: &store,
        target,
        options,
        facts: Facts::default(),
    };
    let mut failure: Option<String> = None;
    let mut keep = |_: usize, attempt: Attempt| {
        failure = attempt.outcome.is_failure().then_some(attempt.message);
        Flow::Go
    };
    launches
        .launch(&[0], false, &mut keep)
        .map_err(|error| match &job.provider {
            Some(provider) => error.help(format!(
                "check that provider `{provider}` is on each host, with `fi_info -p '{provider}'`"
            )),
            None => error,
        })?;
    // The settings that force a provider may leave RMA no way at all, which is not the MPI's fault.
    if let (Some(provider), Some(failure)) = (&job.provider, failure) {
        return Err(Error::new(format!(
            "this MPI cannot make one put over provider `{provider}`"
        ))
        .note(failure)
        .help("choose another provider, or pass the MPI's own settings with --mpi-env"));
    }
    let Facts { hosts, output, .. } = launches.facts;
    if hosts.len() < job.placement().len() {
        return Err(Error::new(format!(
            "the ranks ran on {} of {} hosts",
            hosts.len(),
            job.placement().len()
        ))
        .note(format!("they ran on {}", Vec::from_iter(hosts).join(", ")))
        .help("name hosts that differ, and check that the remote shell reaches each"));
    }
    (setup.hosts, setup.provider) = (Some(hosts.len()), mpi.check_provider(job, &output)?);
    Ok(setup)
}

impl<'a> Suite<'a> {
    pub fn new(tests: &'a &'a [Test], job: &Job, options: &Options) -> Result<Self> {
        Ok(Self {
            tests,
            store: Store::new(tests, job.ranks, &options.folder(job)?)?,
        })
    }

    /// Runs the `wanted` tests, and tells `on_result` of each verdict as it falls.
    pub fn run(
        &self,
        target: &Target,
        quirks: &Table,
        options: &Options,
        wanted: &dyn Fn(&Test) -> bool,
        on_result: &mut dyn FnMut(&TestResult),
    ) -> Result<Run> {
        let (since, record, setup): (Instant, RunRecord, Setup) = (
            Instant::now(),
            RunRecord::now(),
            proved_setup(target, options)?,
        );
        let threaded: Setup = Setup {
            thread_level: Some(ThreadLevel::Multiple),
            ..setup.clone()
        };
        let mut judge: Judge = Judge {
            suite: self,
            quirks: [quirks.select(&setup)?, quirks.select(&threaded)?],
            options,
            results: Vec::new(),
            on_result,
        };
        let mut indices: Vec<usize> = Vec::new();
        for (index, test) in self
            .tests
            .iter()
            .enumerate()
            .filter(|(_, test)| wanted(test))
        {
            let lack: Option<String> = match &self.store.entries[index] {
                Err(reason) => Some(reason.clone()),
                Ok(_) if test.case.one_host && setup.hosts > Some(1) => {
                    Some("it needs all ranks on one host".to_owned())
                }
                Ok(stored) => target.lacks(stored.standard),
            };
            let unsupported = |reason: String| TestResult {
                outcome: Some(Outcome::Unsupported),
                ..TestResult::skip(&test.name, &reason)
            };
            match lack
                .map(unsupported)
                .or_else(|| judge.quirks(index).skipped(&test.name))
            {
                Some(result) => _ = judge.record(index, result),
                None => indices.push(index),
            }
        }
        let mut launches: Launches = Launches {
            store: &self.store,
            target,
            options,
            facts: Facts::default(),
        };
        let skipped: usize = judge.results.len();
        let stopped: Option<Error> = launches.run_all(&indices, &mut judge).err();
        let left: usize = indices.len() + skipped
            - judge
                .results
                .iter()
                .filter(|(index, _)| *index != usize::MAX)
                .count();
        judge.results.sort_by_key(|(index, _)| *index);
        let mut run: RunRecord = RunRecord {
            seconds: since.elapsed().as_secs_f64(),
            profile: Some(
                self.tests
                    .iter()
                    .map(|test| test.profile)
                    .max()
                    .unwrap_or(Profile::Quick)
                    .to_string(),
            ),
            variant: target.job.variant.clone(),
            ranks: Some(target.job.ranks),
            hosts: launches.facts.hosts.into_iter().collect(),
            settings: setup.env,
            interrupted: left > 0 || stopped.is_some(),
            ..record
        };
        run.notes.extend(match launches.facts.yielding {
            Some(Yielding::WhenIdle) => Some(
                "with more ranks or threads than cores, each rank yielded whenever UCX was idle"
                    .to_owned(),
            ),
            Some(Yielding::OnTimer) => Some(
                "with more ranks or threads than cores, each rank yielded on a timer".to_owned(),
            ),
            _ => None,
        });
        if run.interrupted {
            let why: &str = stopped
                .as_ref()
                .map_or("--fail-fast", |error| &error.message);
            run.notes.push(format!("{left} tests did not run: {why}"));
        }
        let mpi: MpiRecord = MpiRecord {
            vendor: setup.vendor,
            version: target.mpi.identity.version.clone(),
            device: setup.device,
            provider: setup.provider,
            banner: target.mpi.identity.banner.clone(),
            source: Some(target.mpi.install.source.clone()),
        };
        let tests: Vec<TestResult> = judge
            .results
            .into_iter()
            .map(|(_, result)| result)
            .collect();
        Ok(Run {
            results: Results {
                schema: Default::default(),
                mpi,
                run,
                tests,
            },
            stopped,
        })
    }
}
