//! The releases that a program is held against, and the code path that each would take for it.
//!
//! Where the ranks are, their machine and their variables come from the program's launch. The
//! build, and with it the component for each flavor of window, comes from the survey.

use super::streams::Spread;
use super::trace::Process;
use crate::base::error::{Error, Result};
use crate::mpi::Identity;
use crate::record::{Setup, Summary, ThreadLevel};
use crate::system::machine;
use crate::vendor::{self, Derived, Range, TRANSPORT, Variant, Vendor, Version};
use std::collections::BTreeSet;

pub struct Release {
    pub vendor: &'static Vendor,
    pub version: String,
    pub variant: Option<&'static Variant>,
    /// Whether the survey has this very release.
    pub is_surveyed: bool,
    builds: Vec<Setup>,
    /// What its own ranks saw, if the program ran on it.
    signs: BTreeSet<String>,
}

/// What the launch says of any MPI that it would be made with.
pub fn launch_of(processes: &[Process]) -> Setup {
    let signs = BTreeSet::from_iter(processes.iter().flat_map(|process| &process.notes.signs));
    let values = |kind: &'static str| signs.iter().filter_map(move |line| line.strip_prefix(kind));
    let joined =
        |words: BTreeSet<&str>| (!words.is_empty()).then(|| Vec::from_iter(words).join(" "));
    let hosts = processes.iter().map(|process| &process.notes.host);
    let settings = values("env ").filter_map(|line| line.split_once('='));
    Setup {
        os: joined(values("os ").collect()),
        arch: joined(values("arch ").collect()),
        cpu: joined(values("cpu ").filter_map(machine::maker_in).collect()),
        ranks: processes
            .iter()
            .filter_map(|process| Some(process.notes.rank?.1))
            .max(),
        hosts: Some(BTreeSet::from_iter(hosts.filter(|host| !host.is_empty())).len()),
        settings: settings
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .collect(),
        thread_level: Some(ThreadLevel::Funneled),
        ..Setup::default()
    }
}

/// The usual runs of a vendor, oldest first.
fn surveyed(vendor: &Vendor) -> Result<Vec<(Version, &'static Setup)>> {
    let setups = Summary::builtin()?.runs.iter().map(|run| &run.setup);
    let usual = setups.filter(|setup| setup.vendor == vendor.name && setup.choices().is_empty());
    Ok(usual
        .filter_map(|setup| Some((Version::parse(setup.version()).ok()?, setup)))
        .collect())
}

impl Release {
    /// `all`, or `VENDOR[@VERSION][+VARIANT]`. A vendor or a range stands for its surveyed releases.
    pub fn parse(text: &str) -> Result<Vec<Self>> {
        if text.eq_ignore_ascii_case("all") {
            let each = vendor::vendors()
                .iter()
                .map(|vendor| Self::in_range(vendor, &Range::parse(">0")?));
            return Ok(each
                .collect::<Result<Vec<_>>>()?
                .into_iter()
                .flatten()
                .collect());
        }
        let (rest, variant) = text
            .split_once('+')
            .map_or((text, None), |(rest, name)| (rest, Some(name)));
        let (name, versions) = rest.split_once('@').unwrap_or((rest, ">0"));
        let vendor = vendor::named(name)?;
        let is_one = versions.starts_with(|c: char| c.is_ascii_digit());
        let mut all = match is_one && versions.matches('.').count() >= 2 {
            true => Vec::new(),
            false => Self::in_range(vendor, &Range::parse(versions)?)?,
        };
        if all.is_empty() && is_one {
            Version::release(versions)?;
            all.push(Self::new(vendor, versions)?);
        }
        if let Some(name) = variant {
            let mut variants = vendor.variants.iter();
            let variant = variants
                .clone()
                .find(|one| one.name.eq_ignore_ascii_case(name));
            let variant = variant.ok_or_else(|| {
                Error::unknown(
                    "variant",
                    name,
                    variants.by_ref().map(|one| one.name.as_str()),
                )
            })?;
            all.retain(|release| release.has(variant));
            all.iter_mut()
                .for_each(|release| release.variant = Some(variant));
        }
        if all.is_empty() {
            return Err(Error::new(format!("no known release fits `{text}`"))
                .help("name one, such as openmpi@5.0.11"));
        }
        Ok(all)
    }

    fn in_range(vendor: &'static Vendor, range: &Range) -> Result<Vec<Self>> {
        let mut runs = surveyed(vendor)?;
        runs.retain(|(version, _)| range.contains(version));
        runs.dedup_by(|next, one| next.0 == one.0);
        runs.iter()
            .map(|(_, setup)| Self::new(vendor, setup.version()))
            .collect()
    }

    /// One that is not surveyed is taken to be built like the last one before it.
    fn new(vendor: &'static Vendor, version: &str) -> Result<Self> {
        let parent = vendor
            .parent()
            .filter(|_| vendor.derived == Some(Derived::Rebuild));
        let runs = surveyed(parent.map_or(Ok(vendor), vendor::named)?)?;
        let own = Version::parse(version).ok();
        let older = runs
            .iter()
            .rfind(|(version, _)| own.as_ref().is_none_or(|own| version <= own));
        let nearest = older.or(runs.first()).map(|(version, _)| version);
        let runs = Vec::from_iter(
            runs.iter()
                .filter(|(version, _)| Some(version) == nearest)
                .map(|run| run.1),
        );
        let tells_more = |setup: &Setup| {
            runs.iter()
                .any(|other| other.device == setup.device && !other.path.is_empty())
        };
        let mut builds = Vec::from_iter(
            (runs
                .iter()
                .filter(|setup| !setup.path.is_empty() || !tells_more(setup)))
            .map(|setup| setup.restored()),
        );
        builds.extend(builds.is_empty().then(Setup::default));
        Ok(Self {
            vendor,
            version: version.to_owned(),
            variant: None,
            is_surveyed: parent.is_none() && nearest.is_some() && nearest == own.as_ref(),
            builds,
            signs: BTreeSet::new(),
        })
    }

    /// The one that the processes ran on.
    pub fn observed(identity: &Identity, launch: &Setup, processes: &[Process]) -> Result<Self> {
        let mut release = Self::new(
            vendor::named(&identity.vendor).unwrap_or(vendor::unknown()),
            &identity.version,
        )?;
        let builds = release.builds_for(launch);
        let alike = (builds.into_iter()).find(|build| build.device == identity.device);
        release.builds = vec![Setup {
            device: identity.device.clone(),
            banner: Some(identity.banner.clone()),
            ..alike.cloned().unwrap_or_default()
        }];
        release.signs.extend(
            processes
                .iter()
                .flat_map(|process| process.notes.signs.iter().cloned()),
        );
        release.signs.extend(
            identity
                .device
                .iter()
                .map(|device| format!("device {device}")),
        );
        Ok(release)
    }

    /// A job of one rank may get other components than a larger one: Open MPI 4 gives it no `osc/rdma`.
    fn builds_for(&self, launch: &Setup) -> Vec<&Setup> {
        let was_alone = |build: &Setup| build.path.get(TRANSPORT).is_some_and(|way| way == "self");
        let (alike, others): (Vec<_>, _) =
            (self.builds.iter()).partition(|build| was_alone(build) == (launch.ranks == Some(1)));
        if alike.is_empty() { others } else { alike }
    }

    fn has(&self, variant: &Variant) -> bool {
        Version::parse(&self.version)
            .is_ok_and(|own| own.within(variant.since.as_ref(), variant.before.as_ref()))
    }

    /// With nothing said of its build or path.
    pub fn anywhere(&self) -> Setup {
        Setup {
            vendor: self.vendor.name.clone(),
            version: Some(self.version.clone()),
            ..Setup::default()
        }
    }

    /// Each way in which it may carry the calls on such a window.
    pub fn setups(&self, launch: &Setup, spread: Spread) -> Vec<Setup> {
        let transports: &[&str] = match spread {
            _ if launch.ranks == Some(1) => &["self"],
            Spread::OneHost => &["shm"],
            Spread::HostEach => &["network"],
            Spread::Mixed => &["shm", "network"],
        };
        let of_build = |build| {
            transports
                .iter()
                .map(move |transport| self.setup(build, launch, spread, transport))
        };
        (self.builds_for(launch).into_iter())
            .flat_map(of_build)
            .collect()
    }

    fn setup(&self, build: &Setup, launch: &Setup, spread: Spread, transport: &str) -> Setup {
        let mut setup = Setup {
            vendor: self.vendor.name.clone(),
            version: Some(self.version.clone()),
            device: build.device.clone(),
            banner: build.banner.clone(),
            path: build.path.clone(),
            ..launch.clone()
        };
        setup
            .settings
            .extend(self.variant.iter().flat_map(|variant| variant.env.clone()));
        let is_set = |variant: &&Variant| {
            let is_named = self.variant.is_some_and(|named| named.name == variant.name);
            self.has(variant)
                && (is_named || !variant.is_a_door())
                && variant
                    .env
                    .iter()
                    .all(|(name, value)| setup.settings.get(name) == Some(value))
        };
        let variant =
            (self.vendor.variants.iter().filter(is_set)).max_by_key(|variant| variant.env.len());
        setup.path.remove(TRANSPORT);
        if let Some(variant) = variant {
            setup.variant = Some(variant.name.clone());
            setup.device = variant.device.clone().or(setup.device);
            setup.path.extend(variant.path.clone());
        }
        self.vendor.path.read(&self.signs, &mut setup.path);
        // Settings can turn shared memory off, but none makes two hosts share it.
        if transport == "self"
            || setup
                .path
                .get(TRANSPORT)
                .is_none_or(|forced| forced != "network")
        {
            setup
                .path
                .insert(TRANSPORT.to_owned(), transport.to_owned());
        }
        if spread != Spread::OneHost {
            // The component of shared windows serves others too, but only on one host.
            let of_shared = build.path.iter().find(|(key, _)| key.ends_with("_shared"));
            setup
                .path
                .retain(|_, value| of_shared.is_none_or(|(_, local)| local != value));
        }
        setup
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(text: &str, ranks: usize, spread: Spread) -> String {
        let launch = Setup {
            ranks: Some(ranks),
            ..Setup::default()
        };
        let setups = Release::parse(text).unwrap()[0].setups(&launch, spread);
        let words = |setup: Setup| {
            Vec::from_iter(
                setup
                    .path
                    .iter()
                    .map(|(key, value)| format!("{key}={value}")),
            )
            .join(" ")
        };
        Vec::from_iter(BTreeSet::from_iter(setups.into_iter().map(words))).join(" | ")
    }

    #[test]
    fn the_path_follows_the_release_and_the_windows_hosts() {
        use Spread::{HostEach, Mixed, OneHost};
        for (release, ranks, spread, path) in [
            (
                "openmpi@5.0.11",
                2,
                OneHost,
                "osc=rdma osc_allocate=sm osc_shared=sm transport=shm",
            ),
            (
                "openmpi@4.1.7",
                2,
                OneHost,
                "osc=rdma osc_shared=sm transport=shm",
            ),
            (
                "openmpi@4.1.7",
                1,
                OneHost,
                "osc=pt2pt osc_allocate=sm osc_shared=sm transport=self",
            ),
            ("openmpi@5.0.11", 2, HostEach, "osc=rdma transport=network"),
            (
                "openmpi@5.0.11",
                4,
                Mixed,
                "osc=rdma transport=network | osc=rdma transport=shm",
            ),
            (
                "openmpi@5.0.11+ucx",
                2,
                HostEach,
                "osc=ucx transport=network",
            ),
            (
                "mpich@5.0.2+ofi",
                2,
                OneHost,
                "netmod=ofi transport=network",
            ),
            ("mpich@4.3.2", 1, OneHost, "netmod=ucx transport=self"),
        ] {
            assert_eq!(paths(release, ranks, spread), path, "{release}");
        }
    }

    #[test]
    fn a_range_stands_for_surveyed_releases_and_a_mistake_is_an_error() {
        let releases = Release::parse("ompi@5.0").unwrap();
        assert!(
            releases.len() > 2
                && releases
                    .iter()
                    .all(|one| one.is_surveyed && one.version.starts_with("5.0."))
        );
        assert!(!Release::parse("openmpi@99.0").unwrap()[0].is_surveyed);
        for text in [
            "opnempi@5.0.11",
            "openmpi@",
            "openmpi@5.0.x",
            "openmpi@>99",
            "openmpi@5.0.11+uxc",
            "openmpi@5.0.11+pt2pt",
        ] {
            assert!(Release::parse(text).is_err(), "{text}");
        }
    }
}
