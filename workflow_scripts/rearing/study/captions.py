"""The captions of the figures that need no code. Each says what is drawn, and then how to read it."""

from rearing.study.settings import Figure

EFFECTS = (
    "What each edit changes in each measure, on average over the other edits, with intervals over runs and items. "
    "A change below zero means that the edit weakened the preference, and a random removal should show none."
)
CONTRAST_FIGURES = {
    "contrasts": Figure(
        caption="Each contrast in each model, with 95% intervals over items{seeds}. A bar that lies wholly to the "
        "right of zero, or of chance for an accuracy, means that the model has the expected preference."
    ),
    "regions": Figure(
        caption="Mean surprisal of each region in each condition. The lines should part where the ill-formed sentence "
        "goes wrong, and not before."
    ),
    "learning": Figure(
        caption="Each contrast against the words seen in training. It is learned where its interval leaves zero.",
        needs_snapshots=True,
    ),
    "choices": Figure(
        caption="Each contrast under each reasonable choice of analysis, with 95% intervals. A result is robust if "
        "all of its bars lie on one side of zero."
    ),
    "doses": Figure(
        caption="Each contrast against the dose of an edit, with {level} intervals over items{seeds}. A rising line "
        "means that more instances teach more, and a flat one that their number does not matter."
    ),
    "reading_times": Figure(
        caption="What a bit of surprisal costs a reader, and how much it improves the prediction of held-out items, "
        "beside length, frequency and position. With 95% intervals over items. Points above zero mean that people "
        "slow down where the model is surprised."
    ),
    "design": Figure(caption=EFFECTS),
    "design_learning": Figure(
        caption="What each edit has changed in each contrast after so many words of training, on average over the "
        "other edits, with {level} intervals over runs and items. A line that dips and returns to zero is a delay."
    ),
    "matrix": Figure(
        caption="What each edit (rows) changes in each test (columns), with half of its interval below. A cell is "
        "shaded where that interval excludes zero, and a minus sign is a loss. Read along a row for what that edit's "
        "sentences teach, and down a column for what a construction is learned from."
    ),
    "matrix_learning": Figure(
        caption="Each cell of the matrix over training: the runs without the edit (line) and with it (points), with "
        "the {level} interval of their difference. Points that catch up with the line show a delay. Points that "
        "stay below it show a loss that lasts as long as this training."
    ),
    "targets": Figure(
        caption="What each edit changes on its own targets and on the rest, with {level} intervals over runs. An edit "
        "that does only what it is meant to moves the left panel, and leaves the right one at zero."
    ),
}
COMPETENCE_FIGURES = {
    "competence": Figure(
        caption="Accuracy on each paradigm and contrast, with 95% intervals over items{seeds}. Open marks are the "
        "models for comparison. Any number at the right is the words seen at the first snapshot from which it stays "
        "above chance. A filled mark to the right of both chance and the n-gram shows more than neighbouring words "
        "can give."
    ),
    "competence_curves": Figure(
        caption="Mean accuracy on each suite against the words seen in training, with 95% intervals. Dashed lines are "
        "the models for comparison. Where the solid line passes the n-gram's, the network has learned more than which "
        "words are neighbours.",
        needs_snapshots=True,
    ),
}
