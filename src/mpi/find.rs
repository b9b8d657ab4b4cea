//! Which install a request means. `docs/mpis.md` gives the order of preference.

use super::fetch::{self, Receipt};
use super::launcher::Line;
use super::probe::Probe;
use super::{Install, Request, allocation};
use crate::base::console::remark;
use crate::base::error::{Context, Error, Result};
use crate::base::text::shell_word;
use crate::vendor::{self, Vendor, Version, vendors};
use std::collections::BTreeSet;
use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

/// The vendor to fetch when none is named and none is on PATH.
const DEFAULT_VENDOR: &str = "mpich";

/// The vendor and release that a request insists on.
pub struct Wanted {
    pub vendor: Option<&'static Vendor>,
    pub release: Option<Version>,
}

impl Wanted {
    pub fn of(request: &Request) -> Result<Self> {
        Ok(Self {
            vendor: request.vendor.as_deref().map(vendor::named).transpose()?,
            release: request
                .version
                .as_deref()
                .map(Version::release)
                .transpose()?,
        })
    }

    /// A version that is not known yet passes.
    pub fn accepts(&self, vendor: &str, version: Option<&str>) -> bool {
        self.vendor.is_none_or(|wanted| wanted.name == vendor)
            && (self.release.as_ref().zip(version))
                .is_none_or(|(wanted, found)| Version::parse(found).as_ref() == Ok(wanted))
    }

    fn is(&self, install: &Install) -> bool {
        let by_header = &install.vendor().name;
        // Only its library can tell a vendor that has no mark of its own in the header.
        let may_hide = |v: &Vendor| v.find.marker.is_none() && v.parent() == Some(by_header);
        self.accepts(by_header, install.version().as_deref()) || self.vendor.is_some_and(may_hide)
    }

    pub fn mismatch(&self, home: &Path, vendor: &str, version: Option<&str>) -> Error {
        let name = |vendor: Option<&str>, version: Option<&str>| {
            Vec::from_iter(vendor.into_iter().chain(version)).join(" ")
        };
        let release = self.release.as_ref().map(Version::to_string);
        Error::new(format!(
            "the MPI in {} is {}, not {}",
            home.display(),
            name(Some(vendor), version),
            name(self.vendor.map(|v| v.name.as_str()), release.as_deref())
        ))
        .help("drop --mpi-vendor and --mpi-version to test this MPI, or name another install")
    }
}

/// Finds the install, or fetches it. Builds nothing.
pub fn locate(request: &Request) -> Result<Install> {
    let wanted = Wanted::of(request)?;
    if let Some(home) = &request.home {
        let mut cached = vendors()
            .iter()
            .flat_map(fetch::cached_mpis)
            .map(|(_, receipt)| receipt);
        let install = match cached.find(|receipt| receipt.home == *home) {
            Some(receipt) => fetched(receipt)?,
            None => in_home(home, wanted.vendor, "--mpi-home")?,
        };
        // Some keep their ancestor's header, so that only the library can tell.
        let base = wanted.vendor.and_then(|vendor| vendor.based_on.as_ref());
        if !wanted.is(&install) && base != Some(&install.vendor().name) {
            let version = install.version();
            return Err(wanted.mismatch(home, &install.vendor().name, version.as_deref()));
        }
        return Ok(install);
    }
    match (wanted.vendor, &wanted.release) {
        (Some(vendor), _) => of_vendor(vendor, &wanted),
        (None, Some(_)) => Err(Error::new("--mpi-version does not say whose release it is")
            .help("add --mpi-vendor, such as `--mpi-vendor mpich`")),
        (None, None) => in_use().unwrap_or_else(fetched_default),
    }
}

/// The MPI that the environment is set up for, with the launcher that it names.
fn in_use() -> Option<Result<Install>> {
    let line = |name: &str| {
        let text = allocation::variable(name)?;
        // A path may have spaces in it.
        let is_path = which::which(&text).is_ok();
        let text = if is_path { shell_word(&text) } else { text };
        Some(Line::parse(&format!("${name}"), &text).and_then(|line| {
            let program = which::which(&line.program).ok();
            let program = program.and_then(|path| std::path::absolute(path).ok());
            program.map(|path| (path, line.args)).ok_or_else(|| {
                Error::new(format!("cannot find or run `{}`", line.program))
                    .help(format!("correct or unset ${name}, which names it"))
            })
        }))
    };
    let launcher = line("MPIEXEC");
    let beside_launcher = || {
        let (mpiexec, _) = launcher.as_ref()?.as_ref().ok()?;
        let mpicc = which::which(mpiexec.with_file_name("mpicc")).ok()?;
        Some(of_wrapper(mpicc, "MPIEXEC"))
    };
    let install = (line("MPICC").map(|named| of_wrapper(named?.0, "MPICC")))
        .or_else(|| on_path("mpicc"))
        .or_else(|| vendors().iter().find_map(from_variable))
        .or_else(|| vendors().iter().find_map(from_wrappers))
        .or_else(|| vendors().iter().find_map(from_sdk))
        .or_else(beside_launcher)?;
    Some(install.and_then(|mut install| {
        if let Some((mpiexec, mut args)) = launcher.transpose()? {
            // Some build systems expect the number of ranks to follow.
            args.pop_if(|last| ["-n", "-np"].contains(&last.as_str()));
            (install.mpiexec, install.mpiexec_args) = (mpiexec, args);
        } else if !install.mpiexec.is_file() {
            // Cray's launcher is a package of its own.
            install.mpiexec = which::which("mpiexec").unwrap_or(install.mpiexec);
        }
        Ok(install)
    }))
}

fn fetched_default() -> Result<Install> {
    if let Some(scheduler) = allocation::scheduler() {
        let title = scheduler.title;
        return Err(
            Error::new(format!("this {title} job has no MPI on its PATH")).help(format!(
                "load the site's MPI, or name it with $MPICC or --mpi-home; to test one that \
             Fencepost fetches, pass --mpi-vendor {DEFAULT_VENDOR}"
            )),
        );
    }
    if allocation::variable("MPIEXEC").is_some() {
        remark!("There is no mpicc to go with $MPIEXEC, so it is not used");
    }
    let vendor = vendor::named(DEFAULT_VENDOR)?;
    let cached = default_in_cache(vendor).or_else(|| newest_in_cache(vendor));
    fetched(cached.map_or_else(|| fetch::mpi(vendor, None), Ok)?)
}

fn of_vendor(vendor: &'static Vendor, wanted: &Wanted) -> Result<Install> {
    let suitable =
        |found: Option<Result<Install>>| found?.ok().filter(|install| wanted.is(install));
    let own = || suitable(from_variable(vendor)).or_else(|| suitable(from_wrappers(vendor)));
    // The header on PATH may only be that of this vendor's parent.
    let surest = vendor.find.marker.is_none().then(own).flatten();
    let active = (surest.or_else(|| suitable(in_use())))
        .or_else(|| suitable(on_path("mpicc")))
        .or_else(own)
        .or_else(|| suitable(from_sdk(vendor)));
    if let Some(install) = active {
        return Ok(install);
    }
    let exact = match &wanted.release {
        Some(release) => fetch::cached_mpi(vendor, release),
        None => default_in_cache(vendor),
    };
    if let Some(receipt) = exact {
        return fetched(receipt);
    }
    if let Some(install) = suitable(side_by_side(vendor)) {
        return Ok(install);
    }
    match newest_in_cache(vendor).filter(|_| wanted.release.is_none()) {
        Some(receipt) => fetched(receipt),
        None => fetched(fetch::mpi(vendor, wanted.release.as_ref())?),
    }
}

/// The installs that are not in the cache, in order of preference.
pub fn on_this_machine() -> Vec<Install> {
    let others = vendors().iter().flat_map(|vendor| {
        [
            from_variable(vendor),
            from_wrappers(vendor),
            from_sdk(vendor),
            side_by_side(vendor),
        ]
    });
    let all = [in_use(), on_path("mpicc")].into_iter().chain(others);
    let mut seen = BTreeSet::new();
    let found = all.flatten().flatten();
    (found.filter(|install| seen.insert((install.home.clone(), install.mpicc.clone())))).collect()
}

fn default_in_cache(vendor: &Vendor) -> Option<Receipt> {
    fetch::cached_mpi(vendor, &vendor.fetch.as_ref()?.default)
}

fn newest_in_cache(vendor: &Vendor) -> Option<Receipt> {
    fetch::cached_mpis(vendor).pop().map(|(_, receipt)| receipt)
}

fn fetched(receipt: Receipt) -> Result<Install> {
    let install = in_home(&receipt.home, None, &receipt.source)?;
    Ok(Install {
        fetched: true,
        ..install
    })
}

fn side_by_side(vendor: &Vendor) -> Option<Result<Install>> {
    on_path(&format!("mpicc{}", vendor.find.suffix.as_ref()?))
}

fn on_path(wrapper: &str) -> Option<Result<Install>> {
    let mpicc = std::path::absolute(which::which(wrapper).ok()?).ok()?;
    Some(of_wrapper(mpicc, "PATH"))
}

fn of_wrapper(mpicc: PathBuf, source: &str) -> Result<Install> {
    let home_of = |program: &Path| Some(program.parent()?.parent()?.to_owned());
    // A link on PATH may lead into the install.
    let linked = (mpicc.canonicalize().ok().as_deref())
        .and_then(home_of)
        .filter(|home| home.join("include/mpi.h").is_file());
    let home = linked.or_else(|| home_of(&mpicc)).unwrap_or("/".into());
    let name = mpicc.file_name().unwrap_or_default().to_string_lossy();
    let suffix = name.strip_prefix("mpicc").unwrap_or_default().to_owned();
    with_wrapper(home, mpicc, &suffix, source)
}

/// A runtime without a wrapper sets the variable too.
fn from_variable(vendor: &Vendor) -> Option<Result<Install>> {
    let variable = vendor.find.home_variable.as_ref()?;
    let home = PathBuf::from(std::env::var_os(variable)?);
    (home.join("bin/mpicc").is_file()).then(|| in_home(&home, None, variable))
}

fn from_wrappers(vendor: &Vendor) -> Option<Result<Install>> {
    let mut variable = vendor.find.home_variable.iter();
    let is_loaded = variable.all(|name| allocation::variable(name).is_some());
    let mut wrappers = vendor.find.wrappers.iter().filter(|_| is_loaded);
    wrappers.find_map(|name| on_path(name))
}

fn from_sdk(vendor: &Vendor) -> Option<Result<Install>> {
    let sdk = vendor.find.sdk.as_ref()?;
    let bin = PathBuf::from(std::env::var_os(&sdk.bin)?);
    let home = bin.parent()?.to_owned();
    Some(Probe::of_sdk(&home, sdk).map(|probe| Install {
        mpicc: None,
        mpiexec: bin.join(format!("mpiexec{EXE_SUFFIX}")),
        mpiexec_args: Vec::new(),
        source: sdk.bin.clone(),
        fetched: false,
        recognised: None,
        door: None,
        home,
        probe,
    }))
}

fn in_home(home: &Path, vendor: Option<&Vendor>, source: &str) -> Result<Install> {
    let home = std::path::absolute(home)
        .context(|| format!("cannot find the MPI in `{}`", home.display()))?
        .components()
        .collect::<PathBuf>();
    let wrapper = |suffix: &str| home.join("bin").join(format!("mpicc{suffix}"));
    let own = vendor.and_then(|vendor| vendor.find.suffix.as_deref());
    if let Some(suffix) = own.into_iter().chain([""]).find(|s| wrapper(s).is_file()) {
        return with_wrapper(home.clone(), wrapper(suffix), suffix, source);
    }
    let mut without_wrapper = vendors().iter().filter_map(from_sdk).flatten();
    if let Some(install) = without_wrapper.find(|install| install.home == home) {
        return Ok(install);
    }
    let present = (vendors().iter())
        .filter(|vendor| {
            vendor
                .find
                .suffix
                .iter()
                .any(|suffix| wrapper(suffix).is_file())
        })
        .map(|vendor| vendor.name.as_str())
        .collect::<Vec<_>>();
    let error = Error::new(format!("there is no {}", wrapper("").display()));
    Err(error.help(match present.as_slice() {
        [] => "give --mpi-home the folder that holds bin/mpicc and bin/mpiexec".to_owned(),
        names => format!(
            "choose an MPI of that folder with --mpi-vendor {}",
            names.join(" or ")
        ),
    }))
}

fn with_wrapper(home: PathBuf, mpicc: PathBuf, suffix: &str, source: &str) -> Result<Install> {
    let probe = Probe::of_wrapper(&home, &mpicc)?;
    let (home, programs) = match &probe.hidden_home {
        Some(home) => (home.clone(), home.join("bin")),
        None => (home, mpicc.with_file_name("")),
    };
    let usual = programs.join(format!("mpiexec{suffix}"));
    let others = [
        programs.join(format!("mpirun{suffix}")),
        home.join("bin").join(format!("mpiexec{suffix}")),
    ];
    // An MPI built for srun has no launcher. Outside Slurm, that is an error only on launch.
    let srun = || which::which("srun").ok().filter(|_| allocation::is_slurm());
    let mpiexec = ([usual.clone()].into_iter().chain(others))
        .find(|program| program.is_file())
        .or_else(srun)
        .unwrap_or(usual);
    Ok(Install {
        mpicc: Some(mpicc),
        mpiexec_args: Vec::new(),
        source: source.to_owned(),
        fetched: false,
        recognised: None,
        door: None,
        probe,
        home,
        mpiexec,
    })
}
