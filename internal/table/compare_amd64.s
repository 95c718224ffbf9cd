#include "textflag.h"

// SIXTEEN shifts into AX a bit for each of the sixteen bytes at that offset.
#define SIXTEEN(at) \
	MOVOU    at(SI), X0 \
	MOVOU    at(DX), X1 \
	PCMPEQB  X1, X0     \
	PMOVMSKB X0, BX     \
	SHLQ     $16, AX    \
	ORQ      BX, AX

TEXT ·compare(SB), NOSPLIT, $0-72
	MOVQ same_base+0(FP), DI
	MOVQ same_len+8(FP), CX
	MOVQ a_base+24(FP), SI
	MOVQ b_base+48(FP), DX

word:
	DECQ CX
	JLT  done
	XORL AX, AX
	SIXTEEN(48)
	SIXTEEN(32)
	SIXTEEN(16)
	SIXTEEN(0)
	MOVQ AX, (DI)
	ADDQ $8, DI
	ADDQ $64, SI
	ADDQ $64, DX
	JMP  word

done:
	RET
