//! The ways into an MPI other than its own C header: the standard ABI, and Fortran's `mpi_f08`.

use super::{Identity, Install};
use crate::base::console::remark;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::repro::abi;
use crate::system::cache::{self, cache_folder};
use crate::system::digest::parts_digest;
use crate::system::process;
use crate::vendor::{Fortran, Variant};
use include_dir::{Dir, include_dir};
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

static FORTRAN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/fortran");
const LIBRARY: &str = "libfencepost_f08.so";

/// What the C compiler is told, so that a program takes the variant's way.
#[derive(Clone, Debug, Default)]
pub struct Door {
    pub for_all: Vec<OsString>,
    /// A library that is preloaded beneath a program must not have these too.
    pub for_programs: Vec<OsString>,
}

impl Door {
    pub fn of(variant: &Variant, install: &Install, identity: &Identity) -> Result<Self> {
        match &variant.fortran {
            Some(fortran) => through_fortran(fortran, install, identity),
            None => through_the_abi(variant),
        }
    }
}

fn through_the_abi(variant: &Variant) -> Result<Door> {
    let text = format!("#include <mpi.h>\n{}", abi::constants(|_| true));
    let header = (cache_folder()?.join("doors")).join(parts_digest([&text]) + ".h");
    if !header.is_file() {
        files::update_atomically(&header, text.as_bytes())?;
    }
    // The header comes before a source's own definition of the first.
    let flags = ["-D_GNU_SOURCE=", "-DFENCEPOST_ABI", "-include"];
    let flags = variant.abi.iter().map(String::as_str).chain(flags);
    Ok(Door {
        for_all: flags.map(OsString::from).chain([header.into()]).collect(),
        for_programs: Vec::new(),
    })
}

fn through_fortran(fortran: &Fortran, install: &Install, identity: &Identity) -> Result<Door> {
    let sources = FORTRAN.files().map(include_dir::File::contents);
    let key = parts_digest(sources.chain([install.probe.stamp.as_bytes()]));
    let folder = cache_folder()?.join("doors").join(key);
    let library = folder.join(LIBRARY);
    if !library.is_file() {
        remark!("Compiling the Fortran calls for {install}");
        for file in FORTRAN.files() {
            files::update_atomically(&folder.join(file.path()), file.contents())?;
        }
        let scratch = cache::scratch()?;
        let mut command = compiler(fortran, install)?;
        let major = |standard: &String| standard.split('.').next()?.parse::<u32>().ok();
        let has_large_counts = identity.facts.get("standard").and_then(major) >= Some(4);
        command
            .current_dir(scratch.path())
            .args(has_large_counts.then_some("-DLARGE_COUNTS"))
            .args(["-shared", "-fPIC", "-o", LIBRARY])
            .arg(folder.join("bindings.F90"))
            .args(install.run_path());
        let failure = format!("cannot compile a use of mpi_f08 for {install}");
        process::output(&mut command, None, &failure).map_err(|error| {
            error.help(format!(
                "a module needs the Fortran compiler, and the release of it, that the MPI was \
                 built with; name that one in {}",
                fortran.compiler
            ))
        })?;
        cache::publish_copy(&scratch.path().join(LIBRARY), &library)?;
    }
    // The runner looks up the calls with large counts by name.
    let flags = ["-rdynamic", "-ldl"].map(OsString::from);
    let inputs = [folder.join("redirect.c"), library].map(OsString::from);
    Ok(Door {
        for_all: Vec::new(),
        for_programs: [inputs, flags].concat(),
    })
}

fn compiler(fortran: &Fortran, install: &Install) -> Result<Command> {
    let mpicc = install.mpicc.as_deref().unwrap_or(Path::new("mpicc"));
    // Debian's wrappers carry the vendor after a dot.
    let mut wrapper = mpicc.with_file_name(&fortran.wrapper);
    wrapper.set_extension(mpicc.extension().unwrap_or_default());
    let wrapper = which::which(&wrapper).map_err(|_| {
        Error::new(format!("there is no {}", wrapper.display()))
            .help("install the MPI's Fortran support, or drop --mpi-variant")
    })?;
    let mut command = Command::new(wrapper);
    command.envs(install.compiler_environment());
    // conda's wrappers name the compiler that they were built with, which few users have.
    if install.fetched && std::env::var_os(&fortran.compiler).is_none() {
        command.env(&fortran.compiler, "gfortran");
    }
    Ok(command)
}
