//! What to launch, and where.

use super::line::{Line, is_srun};
use crate::base::error::{Error, Result};
use crate::mpi::allocation;
use crate::vendor::{Fact, Vendor, Version};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The program that starts the ranks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Starter {
    /// The MPI's own launcher
    #[default]
    Mpiexec,
    /// Slurm's, which submits a job unless it is inside an allocation
    Srun,
}

/// The ranks of one launch: how many, where, and with which settings.
#[derive(Clone, Debug, Default)]
pub struct Job {
    pub ranks: usize,
    pub hosts: Vec<String>,
    pub ppn: Option<usize>,
    pub provider: Option<String>,
    pub variant: Option<String>,
    /// For the ranks only. It overrides the vendor's rules.
    pub env: Vec<(String, String)>,
    /// First on the ranks' library path, in place of a libfabric that the MPI brings.
    pub library_path: Vec<PathBuf>,
    pub remote_shell: Option<PathBuf>,
    pub starter: Starter,
    pub launcher_args: Vec<String>,
    /// Starts the ranks in place of `starter`.
    pub line: Option<Line>,
    /// Goes before the program on each rank.
    pub wrap: Option<Line>,
    /// The hosts are those of the batch job, and not the user's choice.
    pub allocated: bool,
}

impl Job {
    pub fn new(ranks: usize) -> Self {
        Self {
            ranks,
            ..Self::default()
        }
    }

    pub fn takes_the_abi(&self) -> bool {
        crate::vendor::abi_variants().any(|name| self.variant.as_deref() == Some(name))
    }

    /// Whether all its ranks are sure to be on this host.
    pub fn is_local(&self) -> bool {
        self.hosts.is_empty()
            && self.starter == Starter::Mpiexec
            && self.line.is_none()
            && allocation::scheduler().is_none()
    }

    /// Without `ppn`, ranks spread evenly over the hosts.
    pub fn ranks_per_host(&self) -> Option<usize> {
        let even = || self.ranks.div_ceil(self.hosts.len());
        self.ppn.or_else(|| (!self.hosts.is_empty()).then(even))
    }

    /// Each host that gets a rank, and how many. After the last host, the turn goes back to the first.
    pub fn placement(&self) -> Vec<(&str, usize)> {
        let each = self.ranks_per_host().unwrap_or(self.ranks);
        let round = each.saturating_mul(self.hosts.len()).max(1);
        let share = |index: usize| {
            self.ranks / round * each
                + (self.ranks % round)
                    .saturating_sub(index.saturating_mul(each))
                    .min(each)
        };
        (self.hosts.iter().enumerate())
            .map(|(index, host)| (host.as_str(), share(index)))
            .filter(|&(_, ranks)| ranks > 0)
            .collect()
    }

    /// Refuses what no launcher can do, or what one would read as something else.
    pub fn check(&self) -> Result<()> {
        if self.ranks == 0 || self.ppn == Some(0) {
            return Err(Error::new(
                "a job, and each of its hosts, needs at least one rank",
            ));
        }
        for (index, host) in self.hosts.iter().enumerate() {
            if !is_word(host, "-_.@") {
                return Err(Error::new(format!("`{host}` is not a host name"))
                    .help("write `--hosts a,b`, and give the ranks on each with --ppn"));
            }
            if self.hosts[..index].contains(host) {
                return Err(Error::new(format!("host `{host}` is named twice"))
                    .help("name each host once, and give the ranks on each with --ppn"));
            }
        }
        match &self.provider {
            Some(provider) if !is_word(provider, "_;") => Err(Error::new(format!(
                "`{provider}` is not the name of one provider"
            ))
            .help("name one, such as `tcp` or `verbs;ofi_rxm`; `fi_info -l` lists them")),
            _ => Ok(()),
        }
    }
}

fn is_word(text: &str, marks: &str) -> bool {
    text.starts_with(char::is_alphanumeric)
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || marks.contains(c))
}

/// An install and the machine that launches it.
#[derive(Clone, Debug)]
pub struct Site {
    pub vendor: &'static Vendor,
    /// If absent, the vendor's default release is assumed.
    pub version: Option<String>,
    pub home: PathBuf,
    pub mpiexec: PathBuf,
    /// Those that `$MPIEXEC` has after the program.
    pub mpiexec_args: Vec<String>,
    /// Empty until the library has spoken.
    pub banner: String,
    /// The folders of the MPI's own libraries.
    pub libraries: Vec<PathBuf>,
    /// The folder of a libfabric that the MPI brings and does not find by itself.
    pub libfabric: Option<PathBuf>,
    /// The caller's library path, and those of its variables that tune this MPI.
    pub inherited: BTreeMap<String, String>,
    pub fetched: bool,
    pub root: bool,
    /// The scheduler, inside a batch job.
    pub batch: Option<Fact>,
    /// The caller's `SLURM_MPI_TYPE`.
    pub slurm_pmi: Option<String>,
    pub cores: usize,
}

impl Site {
    /// An install that need not exist, on a machine with cores to spare and a user who is not root.
    pub fn assumed(vendor: &'static Vendor, version: Option<&str>, home: Option<&Path>) -> Self {
        let under_home = |folders: &[String]| -> Vec<PathBuf> {
            (folders.iter().filter_map(|folder| Some(home?.join(folder)))).collect()
        };
        Self {
            vendor,
            version: version.map(String::from),
            home: home.unwrap_or(Path::new("MPI_HOME")).to_owned(),
            mpiexec: home.map_or("mpiexec".into(), |home| home.join("bin").join("mpiexec")),
            libraries: under_home(&vendor.environment.libraries),
            libfabric: under_home(&vendor.environment.libfabric).into_iter().next(),
            inherited: BTreeMap::new(),
            fetched: false,
            root: false,
            batch: None,
            slurm_pmi: None,
            mpiexec_args: Vec::new(),
            banner: String::new(),
            cores: usize::MAX,
        }
    }

    /// The job as this install's launcher will run it.
    pub fn fit(&self, job: &Job) -> Job {
        let mut job = job.clone();
        if (job.line.as_ref()).map_or(is_srun(&self.mpiexec), |line| is_srun(&line.program)) {
            job.starter = Starter::Srun;
        }
        // A launcher that cannot be told the hosts is left to ask the scheduler. One host needs no
        // word, and the launcher may know it by another name.
        let is_plain = job.hosts.len() == 1 && job.line.is_none();
        if job.allocated && (is_plain || !self.can_say(&job, Fact::Hosts)) {
            (job.hosts, job.allocated) = (Vec::new(), false);
        }
        job
    }

    /// Whether the job's launcher has a form for this part of a placement.
    pub(super) fn can_say(&self, job: &Job, fact: Fact) -> bool {
        match (&job.line, fact) {
            (Some(line), Fact::Hosts) => line.names_hosts(),
            (Some(line), Fact::Ppn) => line.spreads_ranks(),
            (Some(line), _) => line.has(&["remote_shell"]),
            (None, _) if job.starter == Starter::Srun => true,
            (None, _) => (self.vendor.launch.rules.iter()).any(|rule| rule.when.contains(&fact)),
        }
    }

    /// Whether the install's release is `since` or later, and earlier than `before`.
    pub fn is_within(&self, since: Option<&Version>, before: Option<&Version>) -> bool {
        let given = self.version.as_ref().and_then(|v| Version::parse(v).ok());
        let default = self.vendor.fetch.as_ref().map(|fetch| &fetch.default);
        (given.as_ref().or(default)).is_none_or(|release| release.within(since, before))
    }
}
