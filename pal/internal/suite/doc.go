// Package suite is the tests that every adapter passes, run through the real
// egress door. To put a new adapter under them, add it to the table in
// adapters_test.go:
//
//	go test ./pal/internal/suite
package suite
