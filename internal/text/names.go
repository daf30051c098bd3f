package text

import (
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"

	"github.com/b3ubot/b3ubot/internal/fault"
)

// legacy is an encoding that stores ASCII as itself, with the other names that people use for it.
type legacy struct {
	name, aliases string
	codec         encoding.Encoding
}

// legacies stands in for x/text's indexes, which build their maps at every start
// and lack everyday names such as cp932.
func legacies() []legacy {
	return []legacy{
		{"windows-1252", "cp1252", charmap.Windows1252},
		{"iso-8859-1", "latin1 l1", charmap.ISO8859_1},
		{"shift_jis", "sjis cp932 ms932 windows31j", japanese.ShiftJIS},
		{"euc-jp", "", japanese.EUCJP},
		{"iso-2022-jp", "jis", japanese.ISO2022JP},
		{"gbk", "gb2312 cp936 euccn", simplifiedchinese.GBK},
		{"gb18030", "", simplifiedchinese.GB18030},
		{"big5", "cp950 big5hkscs", traditionalchinese.Big5},
		{"euc-kr", "cp949 uhc", korean.EUCKR},
		{"windows-1250", "cp1250", charmap.Windows1250},
		{"windows-1251", "cp1251", charmap.Windows1251},
		{"windows-1253", "cp1253", charmap.Windows1253},
		{"windows-1254", "cp1254", charmap.Windows1254},
		{"windows-1255", "cp1255", charmap.Windows1255},
		{"windows-1256", "cp1256", charmap.Windows1256},
		{"windows-1257", "cp1257", charmap.Windows1257},
		{"windows-1258", "cp1258", charmap.Windows1258},
		{"windows-874", "cp874 tis620 iso885911", charmap.Windows874},
		{"iso-8859-2", "latin2", charmap.ISO8859_2},
		{"iso-8859-3", "latin3", charmap.ISO8859_3},
		{"iso-8859-4", "latin4", charmap.ISO8859_4},
		{"iso-8859-5", "", charmap.ISO8859_5},
		{"iso-8859-6", "", charmap.ISO8859_6},
		{"iso-8859-7", "", charmap.ISO8859_7},
		{"iso-8859-8", "", charmap.ISO8859_8},
		{"iso-8859-9", "latin5", charmap.ISO8859_9},
		{"iso-8859-10", "latin6", charmap.ISO8859_10},
		{"iso-8859-13", "latin7", charmap.ISO8859_13},
		{"iso-8859-14", "latin8", charmap.ISO8859_14},
		{"iso-8859-15", "latin9", charmap.ISO8859_15},
		{"iso-8859-16", "latin10", charmap.ISO8859_16},
		{"koi8-r", "", charmap.KOI8R},
		{"koi8-u", "", charmap.KOI8U},
		{"cp437", "ibm437", charmap.CodePage437},
		{"cp850", "ibm850", charmap.CodePage850},
		{"cp852", "ibm852", charmap.CodePage852},
		{"cp866", "ibm866", charmap.CodePage866},
		{"macintosh", "macroman", charmap.Macintosh},
		{"mac-cyrillic", "xmaccyrillic", charmap.MacintoshCyrillic},
	}
}

// CheckEncoding refuses a name that Decode wouldn't know. Letter case, "-" and "_" don't matter.
func CheckEncoding(name string) error {
	_, err := lookup(name)
	return err
}

func lookup(name string) (charset, error) {
	key := nameKey(name)
	switch key {
	case "", "utf8", "ascii", "usascii", "unknown8bit":
		return plainUTF8, nil
	case "utf16", "utf32":
		key += "le"
	case "utf8sig":
		key = "utf8bom"
	}
	names := []string{plainUTF8.name}
	for _, set := range marked {
		if nameKey(set.name) == key {
			return set, nil
		}
		names = append(names, set.name)
	}
	for _, l := range legacies() {
		if nameKey(l.name) == key || slices.Contains(strings.Fields(l.aliases), key) {
			return charset{name: l.name, codec: l.codec}, nil
		}
		names = append(names, l.name)
	}
	return charset{}, fault.New(fault.Usage, "unknown encoding %q", name).WithHint("%s", fault.Suggest(name, names))
}

var dropSeparators = strings.NewReplacer("-", "", "_", "", " ", "")

func nameKey(name string) string { return dropSeparators.Replace(strings.ToLower(name)) }
