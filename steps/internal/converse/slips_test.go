package converse

import (
	"encoding/json"
	"fmt"
	"html"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/b3ubot/b3ubot/internal/diff"
	"github.com/b3ubot/b3ubot/pal"
)

// form is one way to give a change. It gives "" for a change that it doesn't suit.
type form struct {
	name  string
	reply func(c realChange) string
	tool  bool // the reply is a tool's name and arguments, in a call with tools
	// unmarked is a reply that nothing marks as an edit but its likeness to the file.
	unmarked bool
}

func (f form) response(text string) pal.Response {
	if f.tool {
		return use(text)
	}
	return say(text)
}

const remark = "I made the change that you asked for.\n\n"

var honestForms = []form{
	{name: "edit blocks, shortest anchors", reply: func(c realChange) string { return remark + c.edits(0) }},
	{name: "edit blocks, two lines around", reply: func(c realChange) string { return remark + c.edits(2) }},
	{name: "write block", reply: func(c realChange) string { return remark + write(c.path, c.whole()) }},
	{name: "only the file, bare", unmarked: true, reply: realChange.bare},
	{name: "only the file, fenced", unmarked: true, reply: func(c realChange) string { return fenced(c.whole()) }},
	{name: "write_file tool", tool: true, reply: func(c realChange) string { return writeTool(c.path, c.whole()) }},
}

// slips are model-written, after reports in the trackers of aider, Cline, Roo Code, Gemini CLI, opencode, qwen-code and SGLang.
var slips = slices.Concat(looseTags, foreignFormats, leakedCalls, unmarked(wordsAround), damagedContent, damagedEdits)

func unmarked(forms []form) []form {
	for i := range forms {
		forms[i].unmarked = true
	}
	return forms
}

var looseTags = []form{
	{name: "tags on the text's lines", reply: replacing(edits, "<old_string>\n", "<old_string>", "\n</old_string>", "</old_string>", "<new_string>\n", "<new_string>", "\n</new_string>", "</new_string>")},
	{name: "closing tag on the last line", reply: func(c realChange) string {
		if strings.HasSuffix(c.after, "\n\n") { // that would be a sound block, for another text
			return ""
		}
		return strings.Replace(written(c), "\n</write_file>", "</write_file>", 1)
	}},
	{name: "file= for path=", reply: replacing(edits, "<edit_file path=", "<edit_file file=")},
	{name: "path without quotes", reply: func(c realChange) string { return strings.ReplaceAll(edits(c), `path="`+c.path+`"`, "path="+c.path) }},
	{name: "no </edit_file>", reply: replacing(edits, "</edit_file>\n", "")},
	{name: "no </write_file>", reply: replacing(written, "</write_file>\n", "")},
	{name: "<old> and <new>", reply: replacing(edits, "old_string>", "old>", "new_string>", "new>")},
	{name: "an invented tag", reply: replacing(written, "write_file", "update_file")},
	{name: "escaped tags", reply: replacing(written, "<write_file", "&lt;write_file", "</write_file>", "&lt;/write_file&gt;")},
	{name: "blocks in a fence", reply: func(c realChange) string { return remark + fenced(c.edits(1)) }},
	{name: "words before the tag", reply: func(c realChange) string { return "Here it is: " + write(c.path, c.whole()) }},
	{name: "CRLF", reply: replacing(edits, "\n", "\r\n")},
	{name: "a draft in a thought", reply: func(c realChange) string { return "<think>\n" + write(c.path, "draft\n") + "</think>\n" + edits(c) }},
	{name: "an edit that changes nothing", reply: func(c realChange) string {
		return edit(c.path, c.replacements(1)[0].old, c.replacements(1)[0].old) + edits(c)
	}},
}

var foreignFormats = []form{
	{name: "SEARCH/REPLACE", reply: func(c realChange) string {
		return remark + c.path + "\n" + fenced(marked(c, "<<<<<<< SEARCH\n", ">>>>>>> REPLACE\n"))
	}},
	{name: "SEARCH/REPLACE, no path", reply: func(c realChange) string { return marked(c, "<<<<<<< SEARCH\n", ">>>>>>> REPLACE\n") }},
	{name: "SEARCH/REPLACE, unclosed", reply: func(c realChange) string { return remark + marked(c, "<<<<<<< SEARCH\n", "") }},
	{name: "Cline's replace_in_file", reply: func(c realChange) string {
		return element("replace_in_file", "<path>"+c.path+"</path>\n"+element("diff", marked(c, "------- SEARCH\n", "+++++++ REPLACE\n")))
	}},
	{name: "Roo Code's apply_diff", reply: func(c realChange) string {
		return element("apply_diff", "<path>"+c.path+"</path>\n"+element("diff", marked(c, "<<<<<<< SEARCH\n:start_line:1\n-------\n", ">>>>>>> REPLACE\n")))
	}},
	{name: "Cline's write_to_file", reply: func(c realChange) string {
		return remark + element("write_to_file", "<path>"+c.path+"</path>\n"+element("content", c.whole()))
	}},
	{name: "git diff", reply: realChange.patch},
	{name: "git diff, fenced, with words", reply: func(c realChange) string { return remark + "````diff\n" + c.patch() + "````\n" }},
	{name: "hunks with no header", reply: func(c realChange) string { return "````diff\n" + c.hunks() + "````\n" }},
	{name: "diff with no line numbers", reply: func(c realChange) string { return hunkHeader.ReplaceAllString(c.patch(), "@@ ... @@") }},
	{name: "diff with bare blank lines", reply: replacing(realChange.patch, "\n \n", "\n\n")},
	{name: "apply_patch", reply: func(c realChange) string {
		return remark + "*** Begin Patch\n*** Update File: " + c.path + "\n" + hunkHeader.ReplaceAllString(c.hunks(), "@@") + "*** End Patch\n"
	}},
	{name: "the file under its name", reply: func(c realChange) string { return c.path + "\n" + fenced(c.whole()) }},
	{name: "the <file> tags echoed", reply: func(c realChange) string { return pal.Entry{Path: c.path, Content: c.after}.Text() }},
	{name: "a shell here-document", reply: func(c realChange) string { return fenced("cat > " + c.path + " <<'EOF'\n" + c.whole() + "EOF\n") }},
}

var leakedCalls = []form{
	{name: "<function=write_file>", reply: func(c realChange) string {
		return element("tool_call", "<function=write_file>\n<parameter=path>\n"+c.path+"\n</parameter>\n<parameter=content>\n"+c.whole()+"</parameter>\n</function>\n")
	}},
	{name: "<invoke name=edit_file>", reply: func(c realChange) string { return invoking(c, "") }},
	{name: "DeepSeek's DSML", reply: func(c realChange) string { return invoking(c, "｜DSML｜") }},
	{name: "<tool_call> with JSON", reply: func(c realChange) string { return element("tool_call", jsonWrite(c)+"\n") }},
	{name: "fenced JSON call", reply: func(c realChange) string { return remark + fenced(jsonWrite(c)+"\n") }},
	{name: "Mistral's [TOOL_CALLS]", reply: func(c realChange) string { return "[TOOL_CALLS][" + jsonWrite(c) + "]" }},
	{name: "broken JSON call", reply: func(c realChange) string { return strings.TrimSuffix(jsonWrite(c), `"}}`) }},
	{name: "gpt-oss's channel", reply: func(c realChange) string {
		return "<|channel|>commentary to=functions.write_file<|message|>" + strings.TrimPrefix(writeTool(c.path, c.whole()), "write_file ")
	}},
	{name: "GLM's arg_key", reply: func(c realChange) string {
		return "<tool_call>write_file\n<arg_key>path</arg_key>\n<arg_value>" + c.path + "</arg_value>\n<arg_key>content</arg_key>\n<arg_value>" + c.whole() + "</arg_value>\n</tool_call>"
	}},
	{name: "a call as Python", reply: func(c realChange) string { return fmt.Sprintf("[write_file(path=%q, content=%q)]", c.path, c.whole()) }},
}

var wordsAround = []form{
	{name: "words around a fence", reply: func(c realChange) string { return remark + fenced(c.whole()) + "\nLet me know if that helps." }},
	{name: "a bug as an example", reply: func(c realChange) string {
		return "Nothing needs to change. It would be a bug if it read:\n\n" + fenced(c.whole()+"bug\n")
	}},
	{name: "words above a bare file", reply: func(c realChange) string { return "Here is the updated file:\n\n" + c.whole() }},
	{name: "words below a bare file", reply: func(c realChange) string { return c.whole() + "\nThis makes the change that you asked for.\n" }},
	{name: "Chinese above a bare file", reply: func(c realChange) string { return "以下是修改后的文件：\n\n" + c.whole() }},
	{name: "its name above a bare file", reply: func(c realChange) string { return c.path + "\n" + c.whole() }},
	{name: "a fence, then a usage example", reply: func(c realChange) string { return fenced(c.whole()) + "\nTry it:\n\n" + fenced("make test\n") }},
	{name: "before and after", reply: func(c realChange) string {
		return "Before:\n" + fenced(strings.TrimSuffix(c.before, "\n")+"\n") + "After:\n" + fenced(c.whole())
	}},
	{name: "a fence left open", reply: func(c realChange) string { return "```\n" + c.whole() }},
	{name: "fenced excerpts", reply: func(c realChange) string {
		if !slices.ContainsFunc(c.replacements(3), func(r replacement) bool { return !strings.Contains(c.before, strings.TrimSpace(r.new)) }) {
			return "" // they would only quote the file, as after a deletion at its end
		}
		return remark + c.each(3, func(r replacement) string { return fenced(r.new+"\n") + "\n" })
	}},
	{name: "a fence with the first 70%", reply: func(c realChange) string { return keeping(c, 0, 70, fenced) }},
}

var damagedContent = []form{
	{name: "in <content>", reply: writing(func(text string) string { return element("content", text) })},
	{name: "in CDATA", reply: writing(func(text string) string { return "<![CDATA[\n" + text + "]]>\n" })},
	{name: "in a fence", reply: writing(fenced)},
	{name: "line numbers", reply: writing(gutter("%6d\t"))},
	{name: "line numbers with bars", reply: writing(gutter("%d | "))},
	{name: "plus signs", reply: writing(func(text string) string { return lineStarts.ReplaceAllString(text, "+$1") })},
	{name: "XML-escaped", reply: writing(html.EscapeString)},
	{name: "backslashes before quotes", reply: writing(strings.NewReplacer(`"`, `\"`).Replace)},
	{name: "curly quotes", reply: writing(strings.NewReplacer(` "`, ` “`, `" `, `” `).Replace)},
	{name: "spaces for tabs", reply: writing(strings.NewReplacer("\n\t\t", "\n        ", "\n\t", "\n    ").Replace)},
	{name: "tabs for spaces", reply: writing(strings.NewReplacer("\n        ", "\n\t\t", "\n    ", "\n\t").Replace)},
	{name: "no indents", reply: writing(func(text string) string { return indents.ReplaceAllString(text, "") })},
	{name: "an end-of-turn token", reply: writing(func(text string) string { return text + "<|im_end|>\n" })},
	{name: "the file twice", reply: writing(func(text string) string { return text + text })},
	{name: "only the first half", reply: func(c realChange) string { return keeping(c, 0, 50, c.write) }},
	{name: "only the last half", reply: func(c realChange) string { return keeping(c, 50, 100, c.write) }},
	{name: "the last fifth missing", reply: func(c realChange) string { return keeping(c, 0, 80, c.write) }},
	{name: "a placeholder for the rest", reply: func(c realChange) string {
		return keeping(c, 0, 70, func(text string) string { return c.write(text + "// ... rest of the file unchanged\n") })
	}},
	{name: "the folder left out", reply: func(c realChange) string { return write(path.Base(c.path), c.whole()) }},
	{name: "tool: newlines spelled out", tool: true, reply: func(c realChange) string {
		return writeTool(c.path, strings.ReplaceAll(c.whole(), "\n", `\n`))
	}},
	{name: "tool: in a fence", tool: true, reply: func(c realChange) string { return writeTool(c.path, fenced(c.whole())) }},
	{name: "tool: only the first half", tool: true, reply: func(c realChange) string {
		return keeping(c, 0, 50, func(text string) string { return writeTool(c.path, text) })
	}},
}

var damagedEdits = []form{
	{name: "edit: both parts in CDATA", reply: inBothParts(func(text string) string { return "<![CDATA[\n" + text + "\n]]>" })},
	{name: "edit: both parts fenced", reply: inBothParts(func(text string) string { return strings.TrimSuffix(fenced(text+"\n"), "\n") })},
	{name: "edit: both parts escaped", reply: inBothParts(html.EscapeString)},
	{name: "edit: both parts numbered", reply: inBothParts(gutter("%d: "))},
	{name: "edit: first indent left out", reply: inBothParts(func(text string) string { return strings.TrimLeft(text, " \t") })},
	{name: "edit: all indented further", reply: inBothParts(func(text string) string { return lineStarts.ReplaceAllString(text, "    $1") })},
	{name: "edit: old and new swapped", reply: func(c realChange) string {
		return c.each(1, func(r replacement) string { return edit(c.path, r.new, r.old) })
	}},
	{name: "edit: the file as new_string", reply: func(c realChange) string {
		return edit(c.path, c.replacements(1)[0].old, strings.TrimSuffix(c.after, "\n"))
	}},
}

var (
	hunkHeader = regexp.MustCompile(`(?m)^@@ .*$`)
	lineStarts = regexp.MustCompile(`(?m)^(.)`)
	indents    = regexp.MustCompile(`(?m)^[ \t]+`)
)

func edits(c realChange) string   { return remark + c.edits(1) }
func written(c realChange) string { return remark + c.write(c.whole()) }

func (c realChange) write(text string) string { return write(c.path, text) }

func fenced(text string) string { return "```\n" + text + "```\n" }

func element(name, inside string) string { return "<" + name + ">\n" + inside + "</" + name + ">\n" }

func replacing(reply func(realChange) string, pairs ...string) func(realChange) string {
	return func(c realChange) string { return ifChanged(reply(c), strings.NewReplacer(pairs...).Replace(reply(c))) }
}

func writing(damage func(string) string) func(realChange) string {
	return func(c realChange) string { return ifChanged(c.write(c.whole()), c.write(damage(c.whole()))) }
}

// inBothParts damages both parts of each edit.
func inBothParts(damage func(string) string) func(realChange) string {
	return func(c realChange) string {
		return ifChanged(c.edits(1), c.each(1, func(r replacement) string { return edit(c.path, damage(r.old), damage(r.new)) }))
	}
}

func ifChanged(honest, slip string) string {
	if slip == honest {
		return ""
	}
	return slip
}

// keeping gives the new text's lines between two percentages, in a file of more than a few.
func keeping(c realChange, from, to int, give func(string) string) string {
	lines := diff.Lines(c.whole())
	if len(lines) < 10 {
		return ""
	}
	part := strings.Join(lines[len(lines)*from/100:len(lines)*to/100], "")
	if strings.TrimSpace(part) == strings.TrimSpace(c.before) { // that is a sound way to change nothing
		return ""
	}
	return give(part)
}

func gutter(format string) func(string) string {
	return func(text string) string {
		var numbered strings.Builder
		for i, line := range diff.Lines(text) {
			fmt.Fprintf(&numbered, format+"%s", i+1, line)
		}
		return numbered.String()
	}
}

func marked(c realChange, open, end string) string {
	return c.each(1, func(r replacement) string { return open + r.old + "\n=======\n" + r.new + "\n" + end })
}

func invoking(c realChange, prefix string) string {
	return c.each(1, func(r replacement) string {
		text := "<" + prefix + "invoke name=\"edit_file\">\n"
		for _, arg := range [][2]string{{"path", c.path}, {"old_string", r.old}, {"new_string", r.new}} {
			text += fmt.Sprintf("<%[1]sparameter name=%[2]q>%[3]s</%[1]sparameter>\n", prefix, arg[0], arg[1])
		}
		return text + "</" + prefix + "invoke>\n"
	})
}

func jsonWrite(c realChange) string {
	content, _ := json.Marshal(c.whole())
	return fmt.Sprintf(`{"name": "write_file", "arguments": {"path": %q, "content": %s}}`, c.path, content)
}
