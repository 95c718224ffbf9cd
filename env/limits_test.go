package env

import (
	"fmt"
	"strings"
	"testing"

	"github.com/patience-rl/patience/internal/limits"
)

func TestTheMostListedDealsFitADealsFile(t *testing.T) {
	// This is the longest line that `patience deal` writes.
	line := fmt.Sprintf(`{"episode":%d,"deal":%q}`+"\n", int64(limits.Start), strings.Repeat("TD ", 52))
	if needed := int64(len(line)) * limits.ListedDeals >> 20; needed >= int64(dealFileLimits.FileMiB) {
		t.Errorf("they take %d MiB, and the limit is %d", needed, dealFileLimits.FileMiB)
	}
}
