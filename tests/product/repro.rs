//! C reproducers, compiled and run on a real MPI.

use crate::support::Folder;

#[test]
fn a_reproducer_of_each_kind_passes_on_a_sound_mpi() {
    let folder = Folder::with(&[]);
    for test in [
        "window::attributes::flavor=dynamic::comm=world",
        "window::errhandler_call::flavor=create",
        "window::keyvals::flavor=shared",
        "window::attach_past_the_limit::flavor=dynamic",
        "window::shared_load_store::flavor=shared::layout=noncontig",
        "atomic::ops::flavor=create::op=prod::type=c_long_double_complex",
        "atomic::pair_ops::flavor=create::op=maxloc::type=double_int",
        "atomic::tickets::flavor=allocate::type=int32",
        "datatype::requests::call=rget_accumulate::flavor=create::layout=deeply_nested",
        "sync::lock_counter::flavor=create::target=0",
        "sync::polling::flavor=allocate",
        "sync::threads::transfers::call=rput::flavor=allocate",
        "sparse::coalesce::op=mean::flavor=allocate::type=int64",
        "errors::arguments::mistake=put_rank",
    ] {
        folder
            .run_on_mpich(&format!("repro {test} --run"))
            .expect(0, &["OK"]);
    }
}

#[test]
fn a_reproducer_fails_on_the_fault_and_shrinks_to_it() {
    let case = "- {name: t, window: {}, steps: [{epoch: fence, do: [put: {to: next}]}, {for: {name: [a, wrong, b]}, do: [set_name: $name, attrs: name]}]}";
    let folder = Folder::with(&[("t.yaml", case)]);
    assert!(
        folder
            .run("repro t --cases t.yaml")
            .expect(0, &[])
            .stdout
            .contains("MPI_Put")
    );
    folder
        .run_on_mpich(&format!(
            "repro t --cases t.yaml --shrink --run --out t.c {}",
            folder.misbehaving()
        ))
        .expect(1, &["WRONG on rank 0"]);
    assert!(
        !folder.text("t.c").contains("MPI_Put")
            && folder.text("t.c").matches("MPI_Win_set_name").count() == 1
    );
}

#[test]
fn a_name_must_be_one_tests() {
    Folder::with(&[])
        .run("repro rma::put_get")
        .expect(2, &["tests match", "name one"]);
}
