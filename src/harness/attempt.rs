//! What happened to one program in one launch.

use super::store::{Store, Stored};
use crate::error::Result;
use crate::install::quote;
use crate::launch::{Ending, Report, Running};
use crate::model::{self, Judgement, Vetted};
use crate::program::Program;
use crate::verdict::Outcome;
use crate::wire::observation::Observation;
use crate::wire::protocol::position;

/// Before any quirk is asked.
#[derive(Clone, Debug)]
pub struct Attempt {
    pub outcome: Outcome,
    /// The failure in detail, or what the MPI lacks.
    pub message: String,
    pub checks: u64,
    pub seconds: f64,
    /// Such as that it fails only after other tests.
    pub note: Option<String>,
    /// No rank knew why the job ended, so it may have been killed from outside.
    pub(super) unexplained: bool,
}

impl Attempt {
    pub fn new(outcome: Outcome, message: String) -> Self {
        Self {
            outcome,
            message,
            checks: 0,
            seconds: 0.0,

            note: None,
            unexplained: false,
        }
    }

    pub fn noting(self, note: impl Into<String>) -> Self {
        Self {
            note: Some(note.into()),
            ..self
        }
    }
}

/// Judges the test in this place of the launch, which all ranks have finished.
pub fn completed(store: &Store, index: usize, running: &Running, place: usize) -> Result<Attempt> {
    let Stored { witness, .. } = store.stored(index);
    let reports: Vec<&Report> = running
        .readers()
        .iter()
        .map(|reader| &reader.reports[place])
        .collect();
    if let Some(reason) = reports.iter().find_map(|report| report.unsupported.clone()) {
        return Ok(Attempt::new(Outcome::Unsupported, reason));
    }
    let seconds: f64 = reports
        .iter()
        .map(|report| report.microseconds)
        .max()
        .unwrap_or(0) as f64
        / 1e6;
    let matches = |rank: usize| reports[rank].matched == Some(witness.digests[rank]);
    let ranks: std::ops::Range<usize> = 0..witness.digests.len();
    let judge = || -> Result<Judgement> {
        let program: Program = store.program(index)?;
        let vetted: Vetted = model::analyse(&program)?;
        let mut observed: Vec<Vec<Observation>> = match ranks.clone().any(matches) {
            true => vetted.witnessed()?,
            false => vec![Vec::new(); ranks.len()],
        };
        for rank in ranks.clone().filter(|&rank| !matches(rank)) {
            observed[rank] = running.readers()[rank].observations(reports[rank])?;
        }
        vetted
            .judge(&observed)
            .map_err(|error| store.source.blame(index, error))
    };
    let judgement: Judgement = if ranks.clone().all(matches) {
        Judgement::Allowed {
            checks: witness.checks,
        }
    } else {
        judge()?
    };
    Ok(match judgement {
        Judgement::Allowed { checks } => Attempt {
            checks,
            seconds,
            ..Attempt::new(Outcome::Pass, String::new())
        },
        Judgement::Wrong(message) => Attempt {
            seconds,

            ..Attempt::new(Outcome::Wrong, message)
        },
    })
}

fn whereabouts(program: Option<&Program>, rank: usize, at: u32) -> String {
    match (program, at) {
        (None, _) => format!("MPI_Finalize on rank {rank}"),
        (_, position::SETTING_UP) => {
            format!("the making of communicators, datatypes and memory on rank {rank}")
        }
        (_, position::CLEANING_UP) => {
            format!("the freeing of communicators, datatypes and memory on rank {rank}")
        }
        (Some(program), _)
            if program
                .step_of
                .get(rank)
                .is_some_and(|steps| (at as usize) < steps.len()) =>
        {
            model::describe_step(program, rank, at as usize)
        }
        _ => format!("the barrier after the test on rank {rank}"),
    }
}

/// The failure that ended a launch in `program`, or after the last one.
pub fn cut_short(
    program: Option<&Program>,
    running: &Running,
    ending: &Ending,
    positions: &[u32],
) -> Attempt {
    let everyone = || -> String {
        (positions.iter().enumerate().take(8))
            .map(|(rank, &at)| format!("\nin {}", whereabouts(program, rank, at)))
            .collect()
    };
    let output = || match quote(&running.output()) {
        quoted if quoted.is_empty() => quoted,
        quoted => format!("\nthe job printed:{quoted}"),
    };
    match ending {
        Ending::Error { rank, error } => {
            let text: String = error
                .text
                .split_whitespace()
                .collect::<Vec<&str>>()
                .join(" ");
            Attempt::new(
                Outcome::Error,
                format!(
                    "{} returned {}: {text}\nin {}",
                    error.call,
                    error.class,
                    whereabouts(program, *rank, error.position)
                ),
            )
        }
        Ending::Died {
            rank: Some(rank),
            how,
        } => Attempt::new(
            Outcome::Crash,
            format!(
                "rank {rank} {how}\nin {}{}",
                whereabouts(program, *rank, positions[*rank]),
                output()
            ),
        ),
        Ending::Died { rank: None, how } => Attempt {
            unexplained: true,
            ..Attempt::new(Outcome::Crash, format!("{how}{}{}", everyone(), output()))
        },
        Ending::Hung(limit) => Attempt {
            seconds: limit.as_secs_f64(),
            ..Attempt::new(
                Outcome::Hang,
                format!("no end after {} s{}", limit.as_secs_f64(), everyone()),
            )
        },
        Ending::Finished => Attempt::new(
            Outcome::Crash,
            "the ranks finished without running the test".to_owned(),
        ),
    }
}
