//! Traces a user's own program, and names the known faults that its calls would meet.

mod hits;
mod launch;
mod releases;
mod sites;
mod streams;
mod trace;
mod tracer;

pub use hits::Hit;

use crate::base::error::{Error, Result};
use crate::base::files::SchemaVersion;
use crate::program::facts::Facts;
use crate::quirks::Table;
use crate::vendor::vendor_title;
use hits::Matcher;
use releases::Release;
use schemars::JsonSchema;
use serde::Serialize;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;
use tracer::Tracer;

const FORWARD_IT: &str = "link the MPI dynamically, let the launcher pass LD_PRELOAD on (with Open MPI, \
                          `-x LD_PRELOAD`), and give --work-dir a folder that every host sees";

pub struct Request<'a> {
    pub command: &'a [OsString],
    /// With none, the release that the program runs on.
    pub against: &'a [String],
    pub mpi_home: Option<&'a Path>,
    pub work_dir: Option<&'a Path>,
    pub timeout: Option<Duration>,
}

/// The known faults that a program's calls meet.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "Fencepost audit")]
pub struct Audit {
    schema: SchemaVersion,
    pub hits: Vec<Hit>,
    /// What the same calls would meet on another code path, or by hearsay.
    pub possible: Vec<Hit>,
    /// Those that it was held against.
    pub releases: Vec<Held>,
    pub traced: Traced,
    /// Why a part of the program was not traced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gap: Option<String>,
    /// How many calls had each set of facts.
    #[serde(skip)]
    pub facts: BTreeMap<Facts, u64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Held {
    pub vendor: String,
    pub version: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    /// If not, the table's ranges are all that is known of it.
    pub surveyed: bool,
    /// The ids of its hits.
    pub quirks: Vec<String>,
}

/// The run that was traced.
#[derive(Serialize, JsonSchema)]
pub struct Traced {
    pub vendor: String,
    pub version: String,
    pub ranks: usize,
    pub hosts: usize,
    /// On windows, over all ranks.
    pub calls: u64,
    /// How the command ended, unless it ended well.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
}

impl Audit {
    /// An error unless every rank was traced.
    pub fn whole(&self) -> Result<()> {
        let error =
            |gap| Error::new(format!("the program was not traced in full: {gap}")).help(FORWARD_IT);
        self.gap.as_ref().map(error).map_or(Ok(()), Err)
    }
}

/// Such as `Open MPI 5.0.11+ucx`.
pub fn release_title(vendor: &str, version: &str, variant: Option<&str>) -> String {
    let variant = variant.map(|name| format!("+{name}")).unwrap_or_default();
    format!("{} {version}{variant}", vendor_title(vendor))
}

pub fn audit(request: &Request, table: &Table) -> Result<Audit> {
    let mut releases = Vec::new();
    for text in request.against {
        releases.extend(Release::parse(text)?);
    }
    let mut tracer = Tracer::new(table, request.mpi_home, request.work_dir)?;
    let failure = launch::run(request.command, &mut tracer, request.timeout)?;
    let processes = trace::read(tracer.preload.folder())?;
    let refusal = tracer
        .installs
        .values()
        .find_map(|install| install.as_ref().err());
    let gap = refusal.map(Error::to_string).or(trace::gap(&processes));
    let Some(first) = processes
        .iter()
        .find(|process| process.notes.rank.is_some())
    else {
        return Err(untraced(request.command, refusal, gap, failure));
    };
    let mut identity = first.notes.identity();
    // The header may have the patch level that a banner lacks.
    let in_header = tracer
        .installs
        .get(&first.notes.library)
        .and_then(|install| install.as_ref().ok()?.version());
    if let Some(version) =
        in_header.filter(|full| full.starts_with(&format!("{}.", identity.version)))
    {
        identity.version = version;
    }
    let launch = releases::launch_of(&processes);
    if releases.is_empty() {
        releases.push(Release::observed(&identity, &launch, &processes)?);
    }
    let streams = streams::streams(&processes);
    let mut facts = BTreeMap::new();
    for kind in streams
        .iter()
        .filter(|stream| !stream.is_joined)
        .flat_map(|stream| &stream.kinds)
    {
        *facts.entry(kind.facts).or_default() += kind.count;
    }
    let mut audit = Audit {
        schema: SchemaVersion::default(),
        hits: Vec::new(),
        possible: Vec::new(),
        releases: Vec::new(),
        traced: Traced {
            vendor: identity.vendor,
            version: identity.version,
            ranks: processes
                .iter()
                .filter(|process| process.notes.rank.is_some())
                .count(),
            hosts: launch.hosts.unwrap_or(1),
            calls: facts.values().sum(),
            failure,
        },
        gap,
        facts,
    };
    let mut matcher = Matcher::new(table, &launch, &streams);
    for release in &releases {
        let (vendor, version) = (release.vendor.name.clone(), release.version.clone());
        let variant = release.variant.map(|variant| variant.name.clone());
        if (audit.releases.iter()).any(|held| {
            (&held.vendor, &held.version, &held.variant) == (&vendor, &version, &variant)
        }) {
            continue;
        }
        let (hits, possible) = matcher.hold_against(release)?;
        let mut quirks = Vec::from_iter(hits.iter().map(|hit| hit.quirk.clone()));
        quirks.dedup();
        audit.releases.push(Held {
            vendor,
            version,
            variant,
            surveyed: release.is_surveyed,
            quirks,
        });
        audit.hits.extend(hits);
        audit.possible.extend(possible);
    }
    Ok(audit)
}

fn untraced(
    command: &[OsString],
    refusal: Option<&Error>,
    gap: Option<String>,
    failure: Option<String>,
) -> Error {
    let because = |reason: &str| format!("the program was not traced: {reason}");
    let mut error = match (refusal, gap, launch::static_program(command)) {
        (Some(refusal), ..) => Error {
            message: because(&refusal.message),
            ..refusal.clone()
        },
        (_, Some(gap), _) => Error::new(because(&gap))
            .help("check that it runs without `audit`, and that --mpi-home, if given, is its MPI"),
        (.., Some(program)) => Error::new(because(&format!(
            "{} is linked statically",
            program.display()
        )))
        .help("link it dynamically"),
        _ => Error::new(because(
            "no process reached MPI_Init through the preloaded tracer",
        ))
        .help(FORWARD_IT),
    };
    error
        .notes
        .extend(failure.map(|how| format!("the command {how}")));
    error
}
