package libtorch

import "testing"

// The rules are those of NVIDIA's CUDA programming guide, under binary and PTX compatibility.
func TestCodeForAGPU(t *testing.T) {
	build := Build{CUDA: "-gencode;arch=compute_75,code=sm_75;-gencode;arch=compute_86,code=sm_86;" +
		"-gencode;arch=compute_100a,code=sm_100a;-gencode;arch=compute_120,code=sm_120;-gencode;arch=compute_120,code=compute_120"}
	for capability, want := range map[int][2]bool{
		70: {}, 75: {true}, 80: {}, 89: {true}, 90: {}, 100: {true}, 103: {}, 121: {true, true}, 130: {false, true},
	} {
		if native, ptx := build.CodeFor(GPU{Capability: capability}); [2]bool{native, ptx} != want {
			t.Errorf("sm_%d: native %v and PTX %v, want %v", capability, native, ptx, want)
		}
	}
}
