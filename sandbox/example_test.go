package sandbox_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/b3ubot/b3ubot/sandbox"
)

// Search, edit and commit with the file tools. Nothing is written until the approver has chosen it.
func Example() {
	ctx := context.Background()
	dir := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	check(os.WriteFile(filepath.Join(dir, "greet.py"), []byte("print('Hello')\n"), 0o644))

	workspace := must(sandbox.Open(sandbox.Options{Root: dir, Home: filepath.Join(dir, "home"), RunID: "example"}))
	defer workspace.Close()
	view := workspace.View()

	for _, path := range must(view.SearchFiles(ctx, sandbox.SearchFilesArgs{Pattern: "Hello"})).Paths {
		must(view.EditFile(ctx, sandbox.EditFileArgs{Path: path, OldString: "Hello", NewString: "Hi"}))
	}
	written := must(workspace.Commit(ctx, view, func(_ context.Context, plan *sandbox.Plan) ([]sandbox.Choice, error) {
		fmt.Print(plan.Diff())
		return []sandbox.Choice{{Path: "greet.py"}}, nil
	}))
	fmt.Println("wrote", written[0].Path)

	_, err := view.Read(".env")
	fmt.Println(err)
	// Output:
	// diff --git a/greet.py b/greet.py
	// --- a/greet.py
	// +++ b/greet.py
	// @@ -1 +1 @@
	// -print('Hello')
	// +print('Hi')
	// wrote greet.py
	// .env is a secret path (rule: .env), which is never read or written
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
