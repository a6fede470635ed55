"""The correlation structures and variance functions of `gls`."""

from glmlite.covariance.correlation import Correlation
from glmlite.covariance.serial import CorAR1, CorARMA, CorCAR1
from glmlite.covariance.spatial import CorExp, CorGaus, CorRatio, CorSpher
from glmlite.covariance.symmetric import CorCompSymm, CorSymm
from glmlite.covariance.variance import (
    VarComb,
    VarConstPower,
    VarExp,
    VarFixed,
    Variance,
    VarIdent,
    VarPower,
)

# R's names, so that its calls can be pasted.
corAR1 = CorAR1
corARMA = CorARMA
corCAR1 = CorCAR1
corCompSymm = CorCompSymm
corExp = CorExp
corGaus = CorGaus
corRatio = CorRatio
corSpher = CorSpher
corSymm = CorSymm
varComb = VarComb
varConstPower = VarConstPower
varExp = VarExp
varFixed = VarFixed
varIdent = VarIdent
varPower = VarPower

__all__ = [
    "CorAR1",
    "CorARMA",
    "CorCAR1",
    "CorCompSymm",
    "CorExp",
    "CorGaus",
    "CorRatio",
    "CorSpher",
    "CorSymm",
    "Correlation",
    "VarComb",
    "VarConstPower",
    "VarExp",
    "VarFixed",
    "VarIdent",
    "VarPower",
    "Variance",
    "corAR1",
    "corARMA",
    "corCAR1",
    "corCompSymm",
    "corExp",
    "corGaus",
    "corRatio",
    "corSpher",
    "corSymm",
    "varComb",
    "varConstPower",
    "varExp",
    "varFixed",
    "varIdent",
    "varPower",
]
