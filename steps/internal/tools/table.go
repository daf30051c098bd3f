package tools

import (
	"slices"
	"sync"

	"github.com/b3ubot/b3ubot/engine"
	"github.com/b3ubot/b3ubot/sandbox"
)

// All lists the tools. Their descriptions serve people and models alike.
var All = sync.OnceValue(func() []Tool {
	const reads, stages = engine.Reads, engine.Stages
	return []Tool{
		define("list_dir", reads, (*sandbox.View).ListDir, showListing, "Lists the files and folders under a folder, less what git ignores."),
		define("read_file", reads, (*sandbox.View).ReadFile, showPage, "Reads a text file, or one page of a long one."),
		define("read_chunks", reads, (*sandbox.View).ReadChunks, showChunks, "Reads a long text file in chunks cut at natural boundaries."),
		define("search_files", reads, (*sandbox.View).SearchFiles, showMatches, "Finds the lines that match a regular expression, in the text files under a folder."),
		define("file_info", reads, (*sandbox.View).FileInfo, showInfo, "Tells whether a path exists, and its type, size, line count, encoding and line endings."),
		define("write_file", stages, (*sandbox.View).WriteFile, showWrite, "Stages a new file, or new content for the whole of a file."),
		define("edit_file", reads|stages, (*sandbox.View).EditFile, showEdit, "Stages the replacement of an exact text in a file. It fails unless the text occurs as often as expected."),
		define("delete_file", stages, (*sandbox.View).DeleteFile, showDelete, "Stages the deletion of one file."),
		define("move_file", stages, (*sandbox.View).MoveFile, showMove, "Stages the move or renaming of one file."),
		define("git_diff", reads, (*sandbox.View).GitDiff, showDiff, "Shows what the work tree or git's index changes, as a unified diff."),
		define("git_log", reads, (*sandbox.View).GitLog, showJSON, "Lists git commits, newest first, and the last tag."),
	}
})

// Named finds a tool.
func Named(name string) (Tool, bool) {
	i := slices.IndexFunc(All(), func(t Tool) bool { return t.Name == name })
	if i < 0 {
		return Tool{}, false
	}
	return All()[i], true
}

// Names gives the name of each tool.
func Names(tools []Tool) []string {
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = tool.Name
	}
	return names
}
