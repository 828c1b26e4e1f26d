"""`snakemake review`: verify the archive, recompute all that is derived from it, and compare."""

from pathlib import Path

from rearing.archive.bundle import rescore_sample
from rearing.archive.compare import ABSOLUTE, RELATIVE, differences, label, read_results
from rearing.archive.manifest import verified_manifest
from rearing.archive.recompute import outside_at_hand, recompute, stored_experiment
from rearing.errors import RearingError
from rearing.io.files import write_text
from rearing.io.spreadsheet import write_csv

SHOWN = 8


def review_archive(archive: Path, bundle: Path | None, out: Path, workers: int) -> None:
    manifest = verified_manifest(archive)
    experiment = stored_experiment(archive)
    outside = not manifest["outside_rows"] or outside_at_hand(experiment)
    recompute(archive, out, workers, outside=outside)

    archived, found = read_results(archive), read_results(out)
    faults: list[str] = []
    skipped, numbers = [], 0
    for name in archived | found:
        apart = {} if outside else manifest["outside_rows"].get(name, {})
        left_out, replaced = set(apart.get("archived", ())), set(apart.get("without", ()))
        before = [row for index, row in enumerate(archived.get(name, [])) if index not in left_out]
        faults += differences(
            name, before, [row for index, row in enumerate(found.get(name, [])) if index not in replaced]
        )
        numbers += sum(isinstance(value, float) for row in before for value in row.values())
        skipped += [(name, label(archived[name][index])) for index in sorted(left_out)]
    write_csv(out / "not_rechecked.csv", ["table", "row"], skipped)
    write_text(out / "differences.txt", "".join(f"{fault}\n" for fault in faults))

    scale, commit = manifest["scale"], str(manifest["frozen_with"]["commit"])[:12]
    unchecked = (
        f"{len(skipped):,} rows, {sum(name == 'claims.csv' for name, _ in skipped)} of them claims, rest on outside "
        f"files that are not here. They are listed in\n{'':15}{out}/not_rechecked.csv. "
        f"`snakemake mirror --config scale={scale}` fetches the files."
    )
    summary = {
        "Archive": f"{archive}, {scale} scale, commit {commit}",
        "Checksums": f"all {len(manifest['files'])} files are as they were frozen",
        "Compared": f"{numbers:,} numbers in {len(archived)} tables, within {RELATIVE:g} of their size or {ABSOLUTE:g}",
        "Not rechecked": unchecked if skipped else "nothing",
        "Weights": rescore_sample(bundle, archive, experiment)
        if bundle
        else "not rescored; pass --config bundle=FILE to do that",
        "Paper": f"{out}/paper.pdf, beside its tables and figures",
        "Result": f"FAILED, with {len(faults):,} differences" if faults else "passed",
    }
    print("\n" + "\n".join(f"{key + ':':15}{value}" for key, value in summary.items()) + "\n", flush=True)
    if faults:
        raise RearingError(
            "\n  ".join([f"The review differs from the archive (all are in {out}/differences.txt):", *faults[:SHOWN]])
        )
