// How code finds a symbol.

def : Pat<(XLenVT tglobaladdr:$symbol),
          (ADDI (LUI (HI20 tglobaladdr:$symbol)), (LO12 tglobaladdr:$symbol))>;
def : Pat<(XLenVT tglobaltlsaddr:$symbol),
          (ADDI (ADD (LUI (TPRelHI20 tglobaltlsaddr:$symbol)), (XLenVT X4)),
                (TPRelLO12 tglobaltlsaddr:$symbol))>;
