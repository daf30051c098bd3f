package ignore

import (
	"bytes"
	"encoding/binary"
)

// indexPaths lists the paths in a git index of version 2, 3 or 4, as far as it
// can be read. The layout is in gitformat-index(5).
func indexPaths(index []byte, hashSize int) []string {
	const headerSize = 12
	if len(index) < headerSize || string(index[:4]) != "DIRC" {
		return nil
	}
	version := binary.BigEndian.Uint32(index[4:])
	count := binary.BigEndian.Uint32(index[8:])
	var paths []string
	rest := index[headerSize:]
	previous := ""
	for range count {
		name, size := indexEntry(rest, version, hashSize, previous)
		if size == 0 || size > len(rest) {
			break
		}
		paths = append(paths, name)
		rest = rest[size:]
		previous = name
	}
	return paths
}

// indexEntry reads the entry at the start of data. Its size is 0 if it is damaged.
func indexEntry(data []byte, version uint32, hashSize int, previous string) (name string, size int) {
	const statSize, extendedFlag = 40, 0x40
	at := statSize + hashSize + 2
	if len(data) < at+2 {
		return "", 0
	}
	if data[at-2]&extendedFlag != 0 {
		at += 2
	}
	if version == 4 { // the name is the previous one, less some bytes, plus a new end
		drop, width := offsetVarint(data[at:])
		if width == 0 || drop > len(previous) {
			return "", 0
		}
		name = previous[:len(previous)-drop]
		at = at + width
	}
	length := bytes.IndexByte(data[at:], 0)
	if length < 0 {
		return "", 0
	}
	name += string(data[at : at+length])
	if version == 4 {
		return name, at + length + 1
	}
	return name, (at + length + 8) &^ 7
}

func offsetVarint(data []byte) (value, width int) {
	for i, b := range data[:min(4, len(data))] {
		value |= int(b & 0x7f)
		if b < 0x80 {
			return value, i + 1
		}
		value = (value + 1) << 7
	}
	return 0, 0
}
