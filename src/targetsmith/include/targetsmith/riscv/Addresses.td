// How code finds a symbol, in each code model and each model of thread-locals.

def : Pat<(XLenVT tglobaladdr:$symbol),
          (ADDI (LUI (HI20 tglobaladdr:$symbol)), (LO12 tglobaladdr:$symbol))>;
def : Pat<(XLenVT relative_address:$symbol), (PseudoLLA $symbol)>;
def : Pat<(XLenVT got_address:$symbol), (PseudoLGA $symbol)>;

def : Pat<(XLenVT tglobaltlsaddr:$symbol),
          (ADDI (PseudoAddTPRel (LUI (TPRelHI20 $symbol)), (XLenVT X4), (TPRelAdd $symbol)),
                (TPRelLO12 $symbol))>;
def : Pat<(XLenVT got_tls_address:$symbol), (ADD (PseudoLA_TLS_IE $symbol), (XLenVT X4))>;
def : Pat<(XLenVT tls_index:$symbol), (PseudoLA_TLS_GD $symbol)>;

def : InstructionCycles<[PseudoLLA, PseudoLGA, PseudoLA_TLS_IE, PseudoLA_TLS_GD], 2>;
