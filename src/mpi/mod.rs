//! Finding, fetching and identifying MPIs, and building the runner for them.

mod allocation;
mod compile;
mod door;
mod fetch;
mod find;
pub mod flags;
mod hosts;
mod identity;
mod index;
pub mod launcher;
mod libclang;
mod prebuilt;
mod probe;
mod runner;

pub use compile::Artifact;
pub use fetch::{cached_mpis, mpi as fetch, releases};
pub use find::{locate, on_this_machine};
pub use identity::Identity;
pub use prebuilt::build as build_runner_libraries;
pub use probe::c_compiler;
pub use runner::{build_environment, write_source as write_runner_source};

use crate::base::error::{Error, Result};
use crate::mpi::launcher::{Job, Launch, Site, Starter};
use crate::vendor::{self, Variant, Vendor, vendors};
use door::Door;
use find::Wanted;
use probe::Probe;
use std::fmt;
use std::path::{Path, PathBuf};

/// Which MPI the user asked for.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub vendor: Option<String>,
    pub version: Option<String>,
    pub home: Option<PathBuf>,
    pub runner: Option<PathBuf>,
    /// The ranks' own variables, which may put another library in front of the install's.
    pub env: Vec<(String, String)>,
    /// It may need a runner of its own.
    pub variant: Option<String>,
}

/// An MPI on this machine.
#[derive(Clone, Debug)]
pub struct Install {
    pub home: PathBuf,
    /// MS-MPI has no compiler wrapper.
    pub mpicc: Option<PathBuf>,
    pub mpiexec: PathBuf,
    mpiexec_args: Vec<String>,
    /// The index that it was fetched from, or how it was found.
    pub source: String,
    fetched: bool,
    /// The vendor and the version by the library, where the header has another vendor's.
    recognised: Option<(&'static Vendor, String)>,
    door: Option<Door>,
    probe: Probe,
}

/// An install with its runner, ready to launch.
#[derive(Clone, Debug)]
pub struct Mpi {
    pub install: Install,
    pub runner: PathBuf,
    pub identity: Identity,
}

/// Finds or fetches the MPI, builds its runner and identifies it. Once all of that is in the
/// cache, this starts no process.
pub fn resolve(request: &Request) -> Result<Mpi> {
    let given = request.runner.as_deref().map(given_runner).transpose()?;
    let mut install = locate(request)?;
    let mut runner = given.map_or_else(|| runner::built_for(&install), Ok)?;
    let identity = identity::identify(&install, &runner, &request.env)?;
    if identity.facts.get("protocol") != Some(&crate::wire::protocol::VERSION.to_string()) {
        return Err(Error::new(format!(
            "{} is the runner of another release of Fencepost",
            runner.display()
        ))
        .help("`fencepost mpi show` builds one and prints its path"));
    }
    if request.runner.is_some() && !install.provides(&identity) {
        return Err(Error::new(format!(
            "the runner {} loads {} {}, but the launcher is that of {install}",
            runner.display(),
            vendor::named(&identity.vendor).map_or("another MPI,", |vendor| &vendor.title),
            identity.version
        ))
        .help("name the runner's own MPI with --mpi-home, or drop --runner to have one built"));
    }
    let by_header = install.vendor();
    let by_library = (vendors().iter()).find(|vendor| vendor.name == identity.vendor);
    install.recognised = (by_library.filter(|vendor| vendor.name != by_header.name))
        .map(|vendor| (vendor, identity.version.clone()));
    let wanted = Wanted::of(request)?;
    // A package's version need not be its library's, and it was the package that was asked for.
    let version = (!install.fetched).then_some(identity.version.as_str());
    // One with its parent's header answers to its parent's name too, and results have its own.
    let as_parent = install.vendor().parent() == Some(&by_header.name)
        && wanted.accepts(&by_header.name, install.probe.version().as_deref());
    if !as_parent && !wanted.accepts(&identity.vendor, version) {
        return Err(wanted.mismatch(&install.home, &identity.vendor, Some(&identity.version)));
    }
    // The standard ABI's header does not tell the release, so the vendor's own has done so.
    let is_chosen = |one: &&Variant| Some(&one.name) == request.variant.as_ref();
    let variant = install.site().variants().find(is_chosen);
    if let Some(variant) = variant.filter(|variant| variant.is_a_door()) {
        if request.runner.is_some() {
            let cause = format!("the variant `{}` needs a runner of its own", variant.name);
            return Err(Error::new(cause).help("drop --runner"));
        }
        let door = Door::of(variant, &install, &identity)?;
        install.probe.stamp += &format!("{door:?}");
        install.door = Some(door);
        runner = runner::built_for(&install)?;
    }
    Ok(Mpi {
        install,
        runner,
        identity,
    })
}

fn given_runner(path: &Path) -> Result<PathBuf> {
    let whole = std::path::absolute(path).ok();
    whole.filter(|path| path.is_file()).ok_or_else(|| {
        Error::new(format!("there is no runner at {}", path.display()))
            .help("`fencepost mpi show` builds one and prints its path")
    })
}

impl Install {
    /// It decides how to build and launch. Until the library has spoken, it goes by the header.
    pub fn vendor(&self) -> &'static Vendor {
        (self.recognised.as_ref()).map_or_else(|| self.probe.vendor(), |(vendor, _)| *vendor)
    }

    /// The version of that vendor.
    pub fn version(&self) -> Option<String> {
        let by_library = self.recognised.as_ref().map(|(_, version)| version.clone());
        by_library.or_else(|| self.probe.version())
    }

    /// Whether a library could be this install's. Some keep their ancestor's header.
    fn provides(&self, library: &Identity) -> bool {
        let (own, theirs) = (self.vendor(), vendor::named(&library.vendor).ok());
        let series = |version: &str| Vec::from_iter(version.split('.').take(2)).join(".");
        match theirs {
            Some(theirs) if theirs.name == own.name => self
                .version()
                .is_none_or(|own| series(&own) == series(&library.version)),
            Some(theirs) => own.identify.is_none() || theirs.based_on.as_ref() == Some(&own.name),
            None => true,
        }
    }

    fn existing(&self, folders: &[String]) -> Vec<PathBuf> {
        let all = folders.iter().map(|folder| self.home.join(folder));
        all.filter(|folder| folder.is_dir()).collect()
    }

    /// The folders of the MPI's libraries that the loader would not search by itself.
    fn library_folders(&self) -> Vec<PathBuf> {
        let mut folders = self.existing(&self.vendor().environment.libraries);
        for folder in &self.probe.library_folders {
            if self.home != Path::new("/usr") && folder.is_dir() && !folders.contains(folder) {
                folders.push(folder.clone());
            }
        }
        folders
    }

    /// All that the launcher needs to know of this install and this machine.
    pub fn site(&self) -> Site {
        let vendor = self.vendor();
        let matters = |name: &str| {
            name == launcher::LIBRARY_PATH
                || vendor
                    .environment
                    .tuning
                    .iter()
                    .any(|p| name.starts_with(p))
        };
        Site {
            vendor,
            version: self.version(),
            home: self.home.clone(),
            mpiexec: self.mpiexec.clone(),
            mpiexec_args: self.mpiexec_args.clone(),
            banner: String::new(),
            batch: allocation::scheduler().map(|scheduler| scheduler.fact),
            slurm_pmi: allocation::variable("SLURM_MPI_TYPE"),
            libraries: self.library_folders(),
            libfabric: self
                .existing(&vendor.environment.libfabric)
                .into_iter()
                .next(),
            inherited: std::env::vars_os()
                .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
                .filter(|(name, _)| matters(name))
                .collect(),
            fetched: self.fetched,
            root: crate::system::machine::is_root(),
            cores: std::thread::available_parallelism().map_or(1, usize::from),
        }
    }
}

impl fmt::Display for Install {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.vendor().title)?;
        if let Some(version) = self.version() {
            write!(f, " {version}")?;
        }
        write!(f, " in {}", self.home.display())
    }
}

impl Mpi {
    pub fn site(&self) -> Site {
        Site {
            banner: self.identity.banner.clone(),
            ..self.install.site()
        }
    }

    /// The command that starts any program on the job's ranks.
    pub fn launch(&self, job: &Job, program: &Path, args: &[String]) -> Result<Launch> {
        let site = self.site();
        let job = &site.fit(job);
        let mut launch = launcher::launch(&site, job, program, args)?;
        // A fetched MPI's launcher is on nobody's PATH.
        let own = self.install.home.join("bin").join(&launch.program);
        let is_found = |program: &Path| which::which(program).is_ok();
        if job.line.is_some() && is_found(&own) && (site.fetched || !is_found(&launch.program)) {
            launch.program = own;
        }
        let missing = |program: &Path, help: &str| {
            Err(Error::new(format!("cannot find or run {}", program.display())).help(help))
        };
        if !is_found(&launch.program) {
            let help = match (&job.line, job.starter) {
                (Some(_), _) => "start --launch with a program on PATH; it goes through no shell",
                (_, Starter::Mpiexec) => {
                    "install this MPI's launcher, or use --launcher srun or --launch"
                }
                (_, Starter::Srun) => "run on a machine with Slurm's commands on PATH",
            };
            return missing(&launch.program, help);
        }
        // Other hosts may have what this one lacks.
        let wrap = job.wrap.as_ref().filter(|_| job.is_local());
        match wrap.map(|wrap| Path::new(&wrap.program)) {
            Some(wrap) if !is_found(wrap) => missing(wrap, "start --wrap with a program on PATH"),
            _ => Ok(launch),
        }
    }

    /// The device that this job uses, which a variant or a provider may change.
    pub fn device(&self, job: &Job) -> Option<String> {
        launcher::device(&self.site(), job).or_else(|| self.identity.device.clone())
    }

    /// The provider that a launch's output proves, if the job asks for one.
    pub fn check_provider(&self, job: &Job, output: &str) -> Result<Option<String>> {
        launcher::check_provider(&self.site(), job, output)
    }
}
