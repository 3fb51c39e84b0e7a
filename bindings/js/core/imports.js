// The one function that the module asks of src/core.ts.
addToLibrary({ aunar_run_edit: (transaction) => Module["runEdit"](transaction) });
