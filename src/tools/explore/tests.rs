use super::*;
use crate::base::error::Error;
use crate::case;
use crate::case::Compiled;
use crate::model;
use crate::program::Program;

fn cases(seed: u64, ranks: usize, count: u64) -> Vec<Value> {
    (0..count)
        .map(|stream| generate::case(&mut Random::new(seed, stream), ranks, &[100, 3000]))
        .collect()
}

fn program_of(case: &Value, ranks: usize) -> Result<Program> {
    match case::from_json(case)?.compile(ranks)? {
        Compiled::Program(program) => Ok(program),
        Compiled::Skip(reason) => Err(Error::new(reason)),
    }
}

fn contention(all: &[Value]) -> Vec<&Value> {
    (all.iter()
        .flat_map(|case| case["steps"].as_array().unwrap()))
    .filter(|step| step["do"][0]["do"][0] == "barrier")
    .collect()
}

#[test]
fn the_model_accepts_every_generated_program() {
    for ranks in 1..=4 {
        for case in cases(ranks as u64, ranks, 500) {
            if let Err(error) = program_of(&case, ranks).and_then(|program| model::vet(&program)) {
                panic!("{error}\n{}", finding::yaml(&case));
            }
        }
    }
}

#[test]
fn no_program_polls_one_window_while_another_has_calls() {
    let all = cases(1, 2, 2000);
    let steps = all
        .iter()
        .flat_map(|case| case["steps"].as_array().unwrap());
    let polled = steps
        .filter(|step| step["epoch"] == "pscw_test")
        .collect::<Vec<_>>();
    assert!(polled.len() > 50);
    for epoch in polled {
        let calls = epoch["do"].as_array().unwrap().iter();
        let windows = calls
            .filter_map(|call| call["window"].as_str())
            .collect::<BTreeSet<_>>();
        assert!(windows.len() <= 1, "{epoch}");
    }
}

#[test]
fn some_programs_have_windows_over_the_same_memory() {
    let overlaps = |case: &&Value| program_of(case, 2).unwrap().overlapping().count() > 0;
    assert!(cases(1, 2, 300).iter().filter(overlaps).count() > 8);
}

#[test]
fn no_program_contends_with_products() {
    let all = cases(1, 2, 2000);
    let turns = contention(&all);
    assert!(turns.len() > 50);
    assert!(turns.iter().all(|step| !step.to_string().contains("prod")));
}

#[test]
fn contention_without_ordering_lasts_one_turn() {
    let mut all = cases(1, 2, 2000);
    all.retain(|case| case.to_string().contains(r#""accumulate_ordering":"none""#));
    let turns = contention(&all);
    assert!(turns.len() > 5);
    assert!(turns.iter().all(|step| step["do"][0]["repeat"] == 1));
}

#[test]
fn a_seed_gives_the_same_programs_and_another_gives_others() {
    assert_eq!(cases(7, 2, 20), cases(7, 2, 20));
    assert_ne!(cases(7, 2, 20), cases(8, 2, 20));
}

#[test]
fn a_written_case_is_the_same_program() {
    for case in cases(3, 2, 100) {
        let test = case::parse("case.yaml", &finding::yaml(&case))
            .unwrap()
            .remove(0);
        let Compiled::Program(read) = test.compile(2).unwrap() else {
            panic!("skipped")
        };
        assert_eq!(read.ranks, program_of(&case, 2).unwrap().ranks);
    }
}

#[test]
fn leaning_reaches_more_combinations() {
    let (mut leaning, mut plain, all) = (Tried::default(), Tried::default(), cases(5, 2, 600));
    for pair in all.chunks(2) {
        leaning.choose([pair[0].clone(), pair[1].clone()].map(Candidate::new));
        plain.choose([pair[0].clone(), pair[0].clone()].map(Candidate::new));
    }
    assert!(
        leaning.len() > plain.len(),
        "{} {}",
        leaning.len(),
        plain.len()
    );
}
